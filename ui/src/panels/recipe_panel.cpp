#include "panels/recipe_panel.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"
#include "model/step_form.hpp"

namespace tw::ui {
namespace {

constexpr float lane_width = 0.6F;
constexpr std::size_t most_lanes = 6;

/// For "tickwork.toml:12: …", or else 0.
std::uint32_t line_in(std::string_view mistake) {
    std::uint32_t line = 0;
    if (mistake.starts_with(recipe_name) && mistake.size() > recipe_name.size())
        std::from_chars(mistake.data() + recipe_name.size() + 1, mistake.data() + mistake.size(), line);
    return line;
}

/// Draws a button for a menu, which a right click on the item before it opens too. If it returns true, end the popup.
bool begin_more(const char* name, float right_aligned = 0) {
    const bool is_right_clicked = ImGui::IsItemClicked(ImGuiMouseButton_Right);
    right_aligned > 0 ? align_right(right_aligned) : ImGui::SameLine(0, em(0.25F));
    if (icon_button(Icon::more, name) || is_right_clicked) ImGui::OpenPopup(name);
    return ImGui::BeginPopup(name);
}

/// A link that leaves `room` at the end of its line.
bool link_before(std::string_view label, float room, ImU32 colour) {
    const ImVec2 size(std::max(em(3), ImGui::GetContentRegionAvail().x - room), ImGui::GetFrameHeight());
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool pressed =
        ImGui::InvisibleButton("Open", {std::min(size.x, text_width(label)), size.y}, ImGuiButtonFlags_EnableNav);
    mark(label);
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    const bool is_cut = draw_text(corner + ImVec2(0, ImGui::GetStyle().FramePadding.y), size.x, label, colour);
    tooltip(is_cut ? label : "Opens it in its form.");
    return pressed;
}

/// Where profiles differ and share a folder, each one's build replaces the other's files.
bool profiles_share_output(const Recipe& recipe, const RecipeStep& step) {
    const auto differs = [](const Override& each) { return !each.profiles.empty() && !each.keys.contains("enabled"); };
    const auto moves = [](const Override& each) { return each.keys.contains("output"); };
    return recipe.profiles.size() > 1 && step.tool->writes && std::ranges::any_of(step.overrides, differs) &&
           std::ranges::none_of(step.overrides, moves) &&
           to_string(value_in(step.keys, "output")).find(profile_mark) == std::string::npos;
}

/// A line goes from each step to those that read its outputs.
void draw_flow(const std::vector<Feed>& feeds, const std::vector<float>& middles, float right) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = palette().muted;
    const float thickness = std::max(1.0F, em(0.08F));
    const float head = em(0.25F);
    for (const auto& [writer, reader, lane] : feeds) {
        const float x = right - em(lane_width * static_cast<float>(lane % most_lanes + 1));
        const float from = std::floor(middles[writer] + head * 1.5F);
        const float to = std::floor(middles[reader] - head / 2);
        const std::array<ImVec2, 4> path{{{right, from}, {x, from}, {x, to}, {right - head, to}}};
        list.AddPolyline(path.data(), path.size(), colour, thickness);
        list.AddTriangleFilled({right + 1, to}, {right - head * 1.2F, to + head}, {right - head * 1.2F, to - head},
                               colour);
    }
}

}  // namespace

ImU32 colour_of(StateWords::Tone tone) {
    const Palette& colours = palette();
    return std::array{colours.muted, colours.success, colours.warning, colours.danger,
                      colours.accent}[static_cast<std::size_t>(tone)];
}

void RecipePanel::draw() {
    if (workspace_.paths.project().empty())
        return empty_state("No project is open", "A recipe lists a project's batches.");
    if (!recipe_.is_read()) return;
    if (!recipe_.mistake().empty()) {
        paragraph(recipe_.mistake(), palette().danger);
        if (button("Open in the text editor")) recipe_.open_text(line_in(recipe_.mistake()));
        return;
    }
    workspace_.status.want();
    draw_toolbar();
    if (const std::string error = workspace_.status.error(); !error.empty())
        paragraph(capitalised(error), palette().danger);
    if (ImGui::BeginChild("Steps", {0, 0}, ImGuiChildFlags_NavFlattened)) {
        if (recipe_.steps().empty())
            empty_state("No steps yet", "Add one here, or choose Save as step in any tool's form.");
        draw_steps();
    }
    ImGui::EndChild();
    draw_naming();
}

void RecipePanel::draw_toolbar() {
    const bool has_steps = !recipe_.steps().empty();
    if (button("Build all", Emphasis::primary, has_steps)) recipe_.build_all();
    tooltip("Builds what is stale, in every step. Ctrl+B");
    ImGui::SameLine();
    ImGui::BeginDisabled(!has_steps && !recipe_.is_watching());
    if (chip("Watch", recipe_.is_watching())) recipe_.set_watching(!recipe_.is_watching());
    ImGui::EndDisabled();
    tooltip("Builds again whenever an input or the recipe is saved.");
    same_line_if_fits(button_width("Add step"));
    draw_add_step();
    draw_stale_outputs();
    draw_profiles();
}

void RecipePanel::draw_add_step() {
    if (button("Add step")) ImGui::OpenPopup("Tools");
    if (!ImGui::BeginPopup("Tools")) return;
    for (const Tool& tool : workspace_.tools.all()) {
        const Group group("Add", reinterpret_cast<std::uintptr_t>(&tool));
        if (menu_item(std::string(tool.title()) + "…")) {
            RecipeStep step{.tool = &tool};
            const std::filesystem::path folder = assets_.selection().folder;
            if (folder != workspace_.paths.project() && is_within(folder, workspace_.paths.project()))
                step.keys["input"] = workspace_.paths.abbreviate(folder);
            workspace_.navigation.step_to_open = {.table = {std::move(step)}, .is_new = true};
        }
        tooltip(tool.info.help);
    }
    ImGui::EndPopup();
}

void RecipePanel::draw_profiles() {
    const std::vector<std::string>& profiles = recipe_.recipe().profiles;
    const std::string chosen = recipe_.profile();
    const auto add = [&] {
        naming_ = {"Add a profile", "", [this](const std::string& name) { recipe_.change(add_profile(name)); }};
    };
    if (profiles.empty()) {
        align_right(button_width("Add a profile…"));
        if (button("Add a profile…", Emphasis::quiet)) add();
        tooltip("A profile is one way to build the recipe, such as for PC or for phones.");
        return;
    }
    align_right(text_width("Profile") + em(8.25F) + ImGui::GetStyle().ItemSpacing.x + ImGui::GetFrameHeight());
    ImGui::AlignTextToFramePadding();
    muted("Profile");
    ImGui::SameLine();
    std::size_t index = std::ranges::find(profiles, chosen) - profiles.begin();
    if (combo("profile", index, profiles, em(8))) return recipe_.set_profile(std::string(profiles[index]));
    if (!begin_more("Profiles")) return;
    if (menu_item("Add a profile…")) add();
    if (menu_item("Rename " + chosen + "…")) {
        naming_ = {"Rename the profile", chosen,
                   [this, chosen](const std::string& name) { recipe_.change(rename_profile(chosen, name)); }};
    }
    if (menu_item("Make " + chosen + " the default", 0, index == 0, index != 0))
        recipe_.change(make_default_profile(chosen));
    tooltip("The default is the one that a build takes when it is given none.");
    if (menu_item("Delete " + chosen)) recipe_.change(rename_profile(chosen, ""));
    tooltip("Also deletes the overrides that are for it alone.");
    ImGui::EndPopup();
}

void RecipePanel::draw_steps() {
    const std::vector<RecipeStep>& steps = recipe_.recipe().steps;
    const std::span<const RecipeStatus::Step> known = workspace_.status.steps();
    heights_.resize(steps.size(), em(3));
    const std::vector<Feed> feeds = feeds_of(known);
    const std::size_t lanes = feeds.empty() ? 1 : std::ranges::max(feeds, {}, &Feed::lane).lane + 1;
    const float gutter = em(lane_width * static_cast<float>(std::min(most_lanes, lanes) + 1));
    const float left = ImGui::GetCursorScreenPos().x + gutter;
    std::vector<float> middles;
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.15F));
    ImGui::Indent(gutter);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const Group group(steps[index].title, index);
        ImGui::Separator();
        ImGui::Spacing();
        const ImVec2 top = ImGui::GetCursorScreenPos();
        middles.push_back(top.y + ImGui::GetFrameHeight() / 2);
        // The keyboard's cursor needs a row to go to beyond each edge.
        if (ImGui::IsRectVisible(top - ImVec2(0, em(4)), top + ImVec2(1, heights_[index] + em(4)))) {
            draw_step(steps[index], recipe_.steps()[index], known[index]);
            heights_[index] = ImGui::GetCursorScreenPos().y - top.y;
        } else {
            ImGui::SetCursorScreenPos(top + ImVec2(0, heights_[index]));
        }
        ImGui::Dummy({1, em(0.15F)});
    }
    ImGui::Unindent(gutter);
    ImGui::PopStyleVar();
    draw_flow(feeds, middles, left - em(0.25F));
}

void RecipePanel::draw_stale_outputs() {
    const std::span<const Name> stale = workspace_.status.stale_outputs();
    if (stale.empty()) return;
    const std::string label = "Prune " + counted(stale.size(), "stale output");
    same_line_if_fits(button_width(label));
    if (button(label)) recipe_.build_and_prune();
    constexpr std::size_t most_named = 10;
    std::string help = "Builds all, and removes the unedited files that no step makes any more:";
    for (const Name& name : stale | std::views::take(most_named))
        help += "\n" + workspace_.paths.abbreviate(path_of(name));
    tooltip(stale.size() > most_named ? help + "\n…" : help);
}

void RecipePanel::draw_step(const RecipeStep& step, const BatchRequest& request, const RecipeStatus::Step& known) {
    const StateWords state = workspace_.status.error().empty() ? state_of(request, known) : StateWords{"Can't run"};
    const float spacing = ImGui::GetStyle().ItemSpacing.x;
    const float controls =
        text_width(state.word) + button_width("Build") + ImGui::GetFrameHeight() + spacing + em(0.25F);
    ImGui::PushFont(Context::current().bold_font(), 0);
    if (link_before(step.title, controls + em(), request.is_enabled() ? palette().text : palette().muted)) open({step});
    ImGui::PopFont();
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) ImGui::OpenPopup("More");
    align_right(controls);
    ImGui::AlignTextToFramePadding();
    text(state.word, colour_of(state.tone));
    ImGui::SameLine();
    if (button("Build", Emphasis::normal, request.is_enabled())) recipe_.build_step(step.title);
    if (begin_more("More")) {
        draw_step_menu(step, request);
        ImGui::EndPopup();
    }

    const TypedPaths& paths = workspace_.paths;
    const std::string output = request.output.empty() ? "" : "  →  " + paths.abbreviate(request.output);
    paragraph(std::format("{}:  {}{}", step.tool->title(), paths.abbreviate(request.input), output), palette().muted);
    const StepStatus* status = known.status;
    std::vector<std::string> sources;
    sources.reserve(known.sources.size());
    for (const std::size_t source : known.sources) sources.push_back(recipe_.steps()[source].name);
    if (!sources.empty()) muted("Reads from " + listed(sources));
    if (!state.cause.empty()) paragraph(state.cause, palette().danger);
    for (const BatchNote& note : status != nullptr ? status->notes : std::span<const BatchNote>()) {
        if (note.is_warning || status->items.empty())
            paragraph(note.text.starts_with(recipe_name) ? note.text : capitalised(note.text), palette().warning);
    }
    if (profiles_share_output(recipe_.recipe(), step))
        paragraph("Its profiles share this output folder, so each replaces the other's files. Put {profile} in it.",
                  palette().warning);
    ImGui::Indent(em());
    for (std::size_t index = 0; index < step.overrides.size(); ++index) draw_override(step, index);
    ImGui::Unindent(em());
}

void RecipePanel::draw_step_menu(const RecipeStep& step, const BatchRequest& request) {
    const Group group("Menu");
    if (menu_item("Open")) open({step});
    if (menu_item("Rename…")) {
        naming_ = {"Rename the step", step.title, [this, step](const std::string& name) {
                       Values keys = step.keys;
                       keys["name"] = name;
                       recipe_.change(set_keys({step}, std::move(keys)));
                   }};
    }
    if (menu_item("Add an override…")) {
        Override begun;
        if (!recipe_.profile().empty()) begun.profiles = {recipe_.profile()};
        workspace_.navigation.step_to_open = new_override(step, std::move(begun));
    }
    if (menu_item("Duplicate")) recipe_.change(duplicate_step(step));
    const bool is_on = request.is_enabled();
    const std::string verb = is_on ? "Disable" : "Enable";
    const bool is_overridden = deciding_override(step, recipe_.profile()) && !recipe_.profile().empty();
    if (!is_overridden && menu_item(verb)) recipe_.change(set_enabled(step, !is_on, ""));
    if ((is_overridden || recipe_.recipe().profiles.size() > 1) && menu_item(verb + " only in " + recipe_.profile()))
        recipe_.change(set_enabled(step, !is_on, recipe_.profile()));
    draw_table_entries({step}, &step - recipe_.recipe().steps.data(), recipe_.steps().size());
}

void RecipePanel::draw_override(const RecipeStep& step, std::size_t index) {
    const Override& shown = step.overrides[index];
    if (!ImGui::IsRectVisible({1, ImGui::GetFrameHeight()})) return ImGui::Dummy({1, ImGui::GetFrameHeight()});
    const Group group("Override", index);
    const ImU32 colour = is_for(shown, recipe_.profile()) ? palette().accent : palette().muted;
    if (link_before("For " + conditions_text(shown) + ":  " + keys_text(shown.keys), ImGui::GetFrameHeight() + em(),
                    colour))
        open({step, index});
    if (!begin_more("More", ImGui::GetFrameHeight())) return;
    {
        const Group menu("Menu");
        if (menu_item("Open")) open({step, index});
        draw_table_entries({step, index}, index, step.overrides.size());
    }
    ImGui::EndPopup();
}

void RecipePanel::draw_table_entries(const RecipeTable& table, std::size_t index, std::size_t count) {
    if (menu_item("Move up", 0, false, index > 0)) recipe_.change(move_table(table, false));
    if (menu_item("Move down", 0, false, index + 1 < count)) recipe_.change(move_table(table, true));
    if (menu_item("Show in the text editor"))
        recipe_.open_text(table.override_index ? table.step.overrides[index].line : table.step.line);
    ImGui::Separator();
    if (menu_item("Delete")) recipe_.change(remove_table(table));
}

void RecipePanel::open(const RecipeTable& table) {
    StepFormRequest request{table};
    const StepStatus* status = workspace_.status.status_of(table.step.title);
    if (status != nullptr) {
        const bool is_for_files = table.override_index && !table.step.overrides[*table.override_index].files.empty();
        const auto is_it = [&](std::uint32_t place) {
            return place_in_recipe(table.step, recipe_.profile(), place) == *table.override_index;
        };
        const auto item = std::ranges::find_if(status->items, [&](const ItemState& each) {
            return !is_for_files || std::ranges::any_of(each.overrides, is_it);
        });
        if (item != status->items.end() && !item->inputs.empty()) request.example = item->inputs.front();
    }
    workspace_.navigation.step_to_open = std::move(request);
}

void RecipePanel::draw_naming() {
    if (!naming_) return;
    const bool is_opening = std::exchange(naming_->is_opening, false);
    if (is_opening) ImGui::OpenPopup(naming_->title.c_str());
    if (!begin_dialog(naming_->title.c_str(), {em(20), 0})) return naming_.reset();
    bool is_done = false;
    {
        const Group group("Naming");
        if (is_opening) ImGui::SetKeyboardFocusHere();
        const bool is_entered = input("name", naming_->text, {}, 0,
                                      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
        const bool has_name = naming_->text.find_first_not_of(' ') != std::string::npos;
        is_done = (button("OK", Emphasis::primary, has_name) || is_entered) && has_name;
        if (is_done) naming_->take(naming_->text);
        ImGui::SameLine();
        is_done = button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape) || is_done;
    }
    if (is_done) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace tw::ui
