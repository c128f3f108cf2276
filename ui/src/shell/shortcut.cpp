#include "shell/shortcut.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>

#include <tickwork/base/text.hpp>

namespace tw::ui {
namespace {

struct KeyName {
    std::string_view name;
    ImGuiKeyChord key;
};

constexpr auto modifiers = std::to_array<KeyName>({{"ctrl", ImGuiMod_Ctrl},
                                                   {"control", ImGuiMod_Ctrl},
                                                   {"cmd", ImGuiMod_Ctrl},
                                                   {"shift", ImGuiMod_Shift},
                                                   {"alt", ImGuiMod_Alt}});

/// Dear ImGui knows these only by words of its own.
constexpr auto other_names = std::to_array<KeyName>({{",", ImGuiKey_Comma},
                                                     {".", ImGuiKey_Period},
                                                     {"/", ImGuiKey_Slash},
                                                     {";", ImGuiKey_Semicolon},
                                                     {"=", ImGuiKey_Equal},
                                                     {"-", ImGuiKey_Minus},
                                                     {"[", ImGuiKey_LeftBracket},
                                                     {"]", ImGuiKey_RightBracket},
                                                     {"\\", ImGuiKey_Backslash},
                                                     {"up", ImGuiKey_UpArrow},
                                                     {"down", ImGuiKey_DownArrow},
                                                     {"left", ImGuiKey_LeftArrow},
                                                     {"right", ImGuiKey_RightArrow},
                                                     {"return", ImGuiKey_Enter},
                                                     {"del", ImGuiKey_Delete}});

ImGuiKeyChord key_named(std::string_view name) {
    if (const auto* other = std::ranges::find(other_names, name, &KeyName::name); other != other_names.end())
        return other->key;
    for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; ++key) {
        if (equals_lower(ImGui::GetKeyName(static_cast<ImGuiKey>(key)), name)) return key;
    }
    return 0;
}

}  // namespace

ImGuiKeyChord parse_shortcut(std::string_view text) {
    std::string rest = ascii_lower(text);
    std::erase(rest, ' ');
    ImGuiKeyChord held = 0;
    for (std::size_t plus = rest.find('+'); plus != std::string::npos; plus = rest.find('+')) {
        const auto* modifier = std::ranges::find(modifiers, std::string_view(rest).substr(0, plus), &KeyName::name);
        if (modifier == modifiers.end()) return 0;
        held |= modifier->key;
        rest.erase(0, plus + 1);
    }
    const ImGuiKeyChord key = key_named(rest);
    return key == 0 ? 0 : held | key;
}

bool is_used_in_panes(ImGuiKeyChord keys) {
    const int key = keys & ~ImGuiMod_Mask_;
    const bool moves = key >= ImGuiKey_Tab && key <= ImGuiKey_End;
    const bool presses = key >= ImGuiKey_Backspace && key <= ImGuiKey_Escape;
    return ((moves || presses) && (keys & ImGuiMod_Alt) == 0) || keys == (ImGuiMod_Ctrl | ImGuiKey_A) ||
           keys == (ImGuiMod_Ctrl | ImGuiKey_F);
}

bool is_used_in_typing(ImGuiKeyChord keys) {
    const int key = keys & ~ImGuiMod_Mask_;
    if (key >= ImGuiKey_F1 && key <= ImGuiKey_F24) return false;
    constexpr std::array editing{ImGuiKey_C, ImGuiKey_V,      ImGuiKey_X,     ImGuiKey_Y,
                                 ImGuiKey_Z, ImGuiKey_Insert, ImGuiKey_Delete};
    return (keys & (ImGuiMod_Ctrl | ImGuiMod_Alt)) == 0 || std::ranges::count(editing, key) != 0;
}

}  // namespace tw::ui
