#include "panels/console_panel.hpp"

#include <algorithm>
#include <array>

#include <tickwork/platform/user.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"

namespace tw::ui {
namespace {

std::string_view name_of(LogLevel level) {
    return std::array{"Debug", "Info", "Warning", "Error"}.at(static_cast<std::size_t>(level));
}

std::string time_of_day(std::chrono::system_clock::time_point time) {
    const LocalTime local = local_time(time);
    return std::format("{:02}:{:02}:{:02}", local.hour, local.minute, local.second);
}

void draw_line(const LogLine& line) {
    const float left = ImGui::GetCursorPosX();
    muted(time_of_day(line.time));
    ImGui::SameLine(left + em(4.25F));
    text(name_of(line.level), line.level == LogLevel::info ? palette().muted : colour_of(line.level));
    ImGui::SameLine(left + em(8.25F));
    text(line.text, line.level == LogLevel::debug ? palette().muted : palette().text);
}

}  // namespace

void ConsolePanel::draw_toolbar() {
    const std::array<std::string, 4> levels = {"Everything", "Info and up", "Warnings and up", "Errors only"};
    auto least = static_cast<std::size_t>(least_);
    bool changed = combo("Level", least, levels, em(9));
    least_ = static_cast<LogLevel>(least);
    const float buttons = button_width("Copy") + button_width("Clear") + 2 * ImGui::GetStyle().ItemSpacing.x;
    ImGui::SameLine();
    changed |= search_box("Filter", filter_, std::clamp(ImGui::GetContentRegionAvail().x - buttons, em(4), em(18)));
    if (changed) {
        shown_.clear();
        examined_ = 0;
    }
    catch_up();

    align_right(buttons - ImGui::GetStyle().ItemSpacing.x);
    if (button("Copy", Emphasis::quiet, !shown_.empty())) {
        std::string lines;
        for (const std::size_t number : shown_) {
            const LogLine& copied = line(number);
            lines += std::format("{} {} {}\n", time_of_day(copied.time), name_of(copied.level), copied.text);
        }
        ImGui::SetClipboardText(lines.c_str());
    }
    ImGui::SameLine();
    if (button("Clear", Emphasis::quiet, !log_.lines().empty())) {
        log_.clear();
        shown_.clear();
    }
}

void ConsolePanel::catch_up() {
    while (!shown_.empty() && shown_.front() < log_.dropped()) shown_.pop_front();
    const std::string wanted = fold_case(filter_);
    for (examined_ = std::max(examined_, log_.dropped()); examined_ < log_.dropped() + log_.lines().size();
         ++examined_) {
        const LogLine& candidate = line(examined_);
        if (candidate.level < least_) continue;
        if (wanted.empty() || fold_case(candidate.text).find(wanted) != std::string::npos) shown_.push_back(examined_);
    }
}

void ConsolePanel::draw() {
    draw_toolbar();
    if (shown_.empty()) {
        if (log_.lines().empty())
            return empty_state("Nothing logged", "Messages from the editor and its jobs show here.");
        return empty_state("No line matches", "Change the level or the filter to see more.");
    }
    if (ImGui::BeginChild("Lines")) {
        const bool at_end = ImGui::GetScrollY() >= ImGui::GetScrollMaxY();
        ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.2F));
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(shown_.size()), ImGui::GetTextLineHeightWithSpacing());
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) draw_line(line(shown_[row]));
        }
        ImGui::PopStyleVar();
        if (at_end) ImGui::SetScrollHereY(1);
    }
    ImGui::EndChild();
}

}  // namespace tw::ui
