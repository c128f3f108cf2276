#include "tour/tour_panel.hpp"

#include <array>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

void TourPanel::draw() {
    constexpr std::array<std::size_t, 3> lengths = {50'000, 5'000'000, 20'000'000};
    std::vector<std::string> length_names;
    length_names.reserve(lengths.size());
    for (const std::size_t length : lengths) length_names.push_back("Loop over " + counted(length, "asset"));

    ImGui::AlignTextToFramePadding();
    muted("Start a lesson, and watch it in Jobs and in Details.");
    align_right(em(14));
    combo("Loop length", loop_length_, length_names, em(14));
    if (!ImGui::BeginTable("Lessons", 2, ImGuiTableFlags_BordersInnerH)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, button_width("Start"));
    for (const Lesson& lesson : lessons_) {
        if (lesson.needs_scripts && workspace_.scripts.scripts() == nullptr) continue;
        const Group group(lesson.title, &lesson - lessons_.data());
        ImGui::TableNextColumn();
        if (button("Start")) {
            workspace_.jobs.start({.name = std::string(lesson.title)},
                                  std::bind_front(lesson.body, std::ref(workspace_), lengths.at(loop_length_)));
            workspace_.settings.layout.show_job_internals = true;
            workspace_.navigation.show(Tab::details);
        }
        ImGui::TableNextColumn();
        heading(lesson.title);
        same_line_if_fits(text_width(lesson.idiom));
        text(lesson.idiom, palette().accent);
        paragraph(lesson.explanation, palette().muted);
        ImGui::Dummy({0, 0});
    }
    ImGui::EndTable();
}

}  // namespace tw::ui
