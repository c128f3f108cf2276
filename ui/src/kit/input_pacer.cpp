#include "kit/input_pacer.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <imgui_internal.h>

namespace tw::ui {
namespace {

/// A popup opens in one frame, finds its size in the next, and its field has the keyboard in the third.
constexpr int frames_after_action = 4;
/// Typing may enable a menu entry in the next frame, whose shortcut works in the one after.
constexpr int frames_after_typing = 3;

/// Without Ctrl or Alt, only these keys open, close or leave anything.
bool is_action(ImGuiKey key, bool is_in_text) {
    constexpr std::array keys{ImGuiKey_Enter, ImGuiKey_KeypadEnter, ImGuiKey_Escape, ImGuiKey_Tab, ImGuiKey_Menu};
    if (key == ImGuiKey_Space) return !is_in_text;
    return (key >= ImGuiKey_F1 && key <= ImGuiKey_F24) || std::ranges::count(keys, key) != 0;
}

class Pacer {
public:
    /// Leaves in the queue only what this frame may take.
    void hold_back(ImGuiContext& context) {
        frame_ = {
            .number = context.FrameCount + 1, .modifiers = context.IO.KeyMods, .is_in_text = context.IO.WantTextInput};
        ImVector<ImGuiInputEvent>& queue = context.InputEventsQueue;
        stop_double_click_time(context);
        auto* first = queue.begin();
        while (first != queue.end() && admit(*first)) ++first;
        held_.assign(first, queue.end());
        queue.resize(static_cast<int>(first - queue.begin()));
        let_keys_go(context);
    }

    void put_back(ImGuiContext& context) {
        // Dear ImGui may have left some for later, so only those that it took count.
        frame_.modifiers = context.IO.KeyMods;
        for (const ImGuiInputEvent& event : context.InputEventsTrail) {
            const Kind kind = kind_of(event);
            if (kind == Kind::typing) last_typing_ = frame_.number;
            if (kind == Kind::action || kind == Kind::button) {
                last_action_ = frame_.number;
                is_clicking_ = kind == Kind::button;
            }
            if (kind == Kind::move) is_clicking_ = false;
        }
        for (const ImGuiInputEvent& event : held_) context.InputEventsQueue.push_back(event);
    }

private:
    enum class Kind { release, modifier, move, typing, action, button, other };

    struct Frame {
        int number = 0;
        ImGuiKeyChord modifiers = 0;
        bool is_in_text = false;
        bool has_moved = false;
        bool has_typing = false;
        bool has_action = false;
    };

    [[nodiscard]] Kind kind_of(const ImGuiInputEvent& event) const {
        if (event.Type == ImGuiInputEventType_MousePos) return Kind::move;
        if (event.Type == ImGuiInputEventType_MouseButton) return Kind::button;
        if (event.Type == ImGuiInputEventType_Text) return Kind::typing;
        if (event.Type != ImGuiInputEventType_Key) return Kind::other;
        const ImGuiKey key = event.Key.Key;
        if ((key & ImGuiMod_Mask_) != 0 || ImGui::IsLRModKey(key)) return Kind::modifier;
        if (!event.Key.Down) return Kind::release;
        const bool is_chord = (frame_.modifiers & ~ImGuiMod_Shift) != 0;
        return is_chord || is_action(key, frame_.is_in_text) ? Kind::action : Kind::typing;
    }

    /// Dear ImGui times a click by the frame that takes it. The time for which a press waits in the queue, or for a
    /// slow frame to end, is not the user's, so it doesn't count against a double click.
    void stop_double_click_time(ImGuiContext& context) const {
        for (const ImGuiInputEvent& event : context.InputEventsQueue) {
            const Kind kind = kind_of(event);
            if (kind == Kind::typing || kind == Kind::action) return;
            if (kind != Kind::button || !event.MouseButton.Down) continue;
            context.IO.MouseClickedTime[event.MouseButton.Button] += context.IO.DeltaTime;
            return;
        }
    }

    /// A key whose release waited behind other input would repeat.
    void let_keys_go(ImGuiContext& context) {
        ImVector<ImGuiInputEvent>& queue = context.InputEventsQueue;
        std::set<ImGuiKey> met;
        const auto is_first_of_key = [&](const ImGuiInputEvent& event) {
            return event.Type == ImGuiInputEventType_Key && met.insert(event.Key.Key).second;
        };
        std::ranges::for_each(queue, is_first_of_key);
        for (auto event = held_.begin(); event != held_.end();) {
            if (is_first_of_key(*event) && kind_of(*event) == Kind::release) {
                queue.push_front(*event);
                event = held_.erase(event);
            } else {
                ++event;
            }
        }
    }

    bool admit(const ImGuiInputEvent& event) {
        const bool is_untouched = !frame_.has_action && !frame_.has_typing;
        const bool is_after_action = frame_.number - last_action_ >= frames_after_action;
        const bool is_settled = is_untouched && is_after_action && frame_.number - last_typing_ >= frames_after_typing;
        switch (kind_of(event)) {
            case Kind::release:
                return true;
            case Kind::modifier:
                if (!is_untouched) return false;
                if (const ImGuiKeyChord bit = event.Key.Key & ImGuiMod_Mask_)
                    frame_.modifiers = event.Key.Down ? frame_.modifiers | bit : frame_.modifiers & ~bit;
                return true;
            case Kind::move:
                return frame_.has_moved = is_untouched;
            case Kind::typing:
                // The letter of a key that was an action, such as Space, must not reach a field that this opens.
                if (frame_.has_action) return event.Type == ImGuiInputEventType_Text;
                return frame_.has_typing = is_after_action;
            case Kind::action:
                return frame_.has_action = is_settled;
            case Kind::button:
                if (!is_untouched || (frame_.has_moved && event.MouseButton.Down)) return false;
                // The second click of a double click can't wait.
                return frame_.has_action =
                           !event.MouseButton.Down || is_settled || (is_clicking_ && last_typing_ < last_action_);
            case Kind::other:
                return is_untouched;
        }
        return true;
    }

    Frame frame_;
    int last_action_ = -frames_after_action;
    int last_typing_ = -frames_after_action;
    bool is_clicking_ = false;  ///< The last action was a button's, and the pointer hasn't moved since.
    std::vector<ImGuiInputEvent> held_;
};

Pacer& pacer_of(const ImGuiContextHook* hook) { return *static_cast<Pacer*>(hook->UserData); }

}  // namespace

void pace_input(ImGuiContext& context) {
    ImGuiContextHook hook;
    hook.UserData = new Pacer;
    const auto add = [&](ImGuiContextHookType type, ImGuiContextHookCallback callback) {
        hook.Type = type;
        hook.Callback = callback;
        ImGui::AddContextHook(&context, &hook);
    };
    add(ImGuiContextHookType_NewFramePre,
        [](ImGuiContext* on, ImGuiContextHook* own) { pacer_of(own).hold_back(*on); });
    add(ImGuiContextHookType_NewFramePost,
        [](ImGuiContext* on, ImGuiContextHook* own) { pacer_of(own).put_back(*on); });
    add(ImGuiContextHookType_Shutdown, [](ImGuiContext*, ImGuiContextHook* own) { delete &pacer_of(own); });
}

}  // namespace tw::ui
