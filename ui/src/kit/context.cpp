#include <tickwork/ui/context.hpp>

#include <algorithm>
#include <span>

#include <imgui_internal.h>

#include "kit/input_pacer.hpp"
#include "kit/inter.hpp"

namespace tw::ui {
namespace {

ImFont* add_font(std::span<const unsigned char> bytes) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    // The atlas only reads the bytes, though it asks for them as mutable.
    return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<unsigned char*>(bytes.data()),
                                                      static_cast<int>(bytes.size()), 0, &config);
}

}  // namespace

Context::Context() : imgui_(ImGui::CreateContext()) {
    ImGui::SetCurrentContext(imgui_);
    ImGuiIO& io = ImGui::GetIO();
    io.UserData = this;
    io.IniFilename = nullptr;
    io.LogFilename = nullptr;
    io.ConfigFlags |= ImGuiConfigFlags_NavEnableKeyboard;
    // A blinking cursor would keep an idle editor drawing.
    io.ConfigInputTextCursorBlink = false;
    // Ctrl+Tab switches between floating windows, of which the editor has none.
    imgui_->ConfigNavWindowingKeyNext = imgui_->ConfigNavWindowingKeyPrev = 0;
    pace_input(*imgui_);
    regular_ = add_font(inter_regular());
    bold_ = add_font(inter_semibold());
    set_look(theme_, 1);
}

Context::~Context() { ImGui::DestroyContext(imgui_); }

Context& Context::current() { return *static_cast<Context*>(ImGui::GetIO().UserData); }

void Context::set_look(Theme theme, float scale) {
    theme_ = theme;
    ImGui::GetStyle() = make_style(theme, scale);
}

void Context::begin_frame() {
    widgets_.clear();
    redraw_after_.reset();
    ImGui::NewFrame();
}

void request_redraw(float seconds) {
    std::optional<float>& after = Context::current().redraw_after_;
    after = std::min(after.value_or(seconds), seconds);
}

void mark(std::string_view name) { mark(name, ImGui::GetItemRectMin(), ImGui::GetItemRectMax()); }

void mark(std::string_view name, ImVec2 min, ImVec2 max) {
    Context& context = Context::current();
    if (!context.recording_) return;
    const ImGuiWindow& window = *ImGui::GetCurrentWindowRead();
    ImRect visible(min, max);
    visible.ClipWithFull(window.ClipRect);
    if (window.Hidden || window.SkipItems || visible.GetArea() <= 0) return;
    context.widgets_.push_back({.path = context.group_path_ + std::string(name),
                                .min = visible.Min,
                                .max = visible.Max,
                                .enabled = (context.imgui_->CurrentItemFlags & ImGuiItemFlags_Disabled) == 0});
}

Group::Group(const char* name) {
    ImGui::PushID(name);
    enter(name);
}

Group::Group(std::string_view name, std::size_t id) {
    ImGui::PushID(static_cast<int>(id));
    enter(name);
}

void Group::enter(std::string_view name) {
    Context& context = Context::current();
    outer_length_ = context.group_path_.size();
    if (context.recording_) context.group_path_.append(name).push_back('/');
}

Group::~Group() {
    Context::current().group_path_.resize(outer_length_);
    ImGui::PopID();
}

}  // namespace tw::ui
