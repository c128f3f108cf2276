#include "driver.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <stdexcept>
#include <thread>

#include <imgui_internal.h>

namespace tw::test {

using namespace std::chrono_literals;

Driver::Driver(Runner& runner, std::function<void()> draw, ImVec2 size) : runner_(runner), draw_(std::move(draw)) {
    context_.record_widgets();
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = size;
    io.DeltaTime = 1.0F / 60;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
}

std::function<void()> Driver::in_window(std::function<void()> draw) {
    return [draw = std::move(draw)] {
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
        ImGui::Begin("Test", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
        draw();
        ImGui::End();
    };
}

void Driver::frames(int count) {
    for (int frame = 0; frame < count || !GImGui->InputEventsQueue.empty(); ++frame) {
        runner_.update(4ms);
        context_.begin_frame();
        draw_();
        ImGui::Render();
    }
}

void Driver::until(const std::function<bool()>& done) {
    // Only a broken test gets this far: the limit turns its hang into a message.
    const auto limit = std::chrono::steady_clock::now() + 30s;
    for (frames(); !done(); frames()) {
        if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("gave up waiting, at:\n" + screen());
        std::this_thread::sleep_for(200us);
    }
}

void Driver::until_shown(std::string_view words) {
    until([&] { return shows(words); });
}

bool Driver::shows(std::string_view words) const {
    return std::ranges::any_of(context_.widgets(),
                               [&](const ui::Widget& widget) { return widget.path.find(words) != std::string::npos; });
}

const ui::Widget* Driver::find(std::string_view name) const {
    const std::string ending = "/" + std::string(name);
    for (const ui::Widget& widget : context_.widgets() | std::views::reverse) {
        if (widget.path == name || widget.path.ends_with(ending)) return &widget;
    }
    return nullptr;
}

ui::Widget Driver::wait_for(std::string_view name) {
    // A window that has just opened takes a frame or two to find its size.
    frames(2);
    until([&] { return find(name) != nullptr; });
    return *find(name);
}

std::string Driver::screen() const {
    std::string lines;
    for (const ui::Widget& widget : context_.widgets()) lines += widget.path + '\n';
    return lines;
}

void Driver::hover(std::string_view name) {
    const ui::Widget widget = wait_for(name);
    const ImVec2 centre = (widget.min + widget.max) / 2;
    ImGui::GetIO().AddMousePosEvent(centre.x, centre.y);
    frames(2);
}

void Driver::tap(ImGuiMouseButton button) {
    for (const bool down : {true, false}) {
        ImGui::GetIO().AddMouseButtonEvent(button, down);
        frames();
    }
}

void Driver::hold(ImGuiKeyChord modifiers, bool down) {
    for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt}) {
        if ((modifiers & modifier) != 0) ImGui::GetIO().AddKeyEvent(modifier, down);
    }
    frames();
}

void Driver::click(std::string_view name, ImGuiKeyChord modifiers) {
    // Two clicks are never one double click.
    ImGui::GetIO().MouseClickedTime[ImGuiMouseButton_Left] = -1000;
    hover(name);
    hold(modifiers, true);
    tap(ImGuiMouseButton_Left);
    hold(modifiers, false);
    frames();
}

void Driver::right_click(std::string_view name) {
    hover(name);
    tap(ImGuiMouseButton_Right);
    frames(2);
}

void Driver::double_click(std::string_view name) {
    click(name);
    tap(ImGuiMouseButton_Left);
    frames(2);
}

void Driver::drag(std::string_view name, ImVec2 by) {
    ImGuiIO& io = ImGui::GetIO();
    hover(name);
    io.AddMouseButtonEvent(ImGuiMouseButton_Left, true);
    frames();
    io.AddMousePosEvent(io.MousePos.x + by.x, io.MousePos.y + by.y);
    frames(2);
    io.AddMouseButtonEvent(ImGuiMouseButton_Left, false);
    frames(2);
}

void Driver::scroll(std::string_view name, float notches) {
    hover(name);
    ImGui::GetIO().AddMouseWheelEvent(0, notches);
    frames(3);
}

void Driver::press(ImGuiKeyChord chord) {
    hold(chord, true);
    for (const bool down : {true, false}) {
        ImGui::GetIO().AddKeyEvent(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), down);
        frames();
    }
    hold(chord, false);
    frames();
}

void Driver::type(std::string_view words) {
    ImGui::GetIO().AddInputCharactersUTF8(std::string(words).c_str());
    frames(2);
}

void Driver::fill(std::string_view name, std::string_view words) {
    click(name);
    press(ImGuiMod_Ctrl | ImGuiKey_A);
    press(ImGuiKey_Backspace);
    type(words);
}

}  // namespace tw::test
