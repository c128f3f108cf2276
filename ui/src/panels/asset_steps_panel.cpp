#include "panels/asset_steps_panel.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/step_form.hpp"
#include "panels/recipe_panel.hpp"

namespace tw::ui {
namespace {

constexpr std::size_t most_files_listed = 6;

/// Calls `open` for the one that is clicked.
void draw_files(const char* label, const std::vector<Name>& names, const std::filesystem::path& folder,
                const TypedPaths& paths, const char* help,
                const std::function<void(const std::filesystem::path&)>& open) {
    const float left = ImGui::GetCursorPosX();
    for (const Name& name : names | std::views::take(most_files_listed)) {
        muted(&name == names.data() ? label : "");
        ImGui::SameLine(left + em(3.5F));
        const std::filesystem::path file = folder / path_of(name);
        const std::string shown = paths.abbreviate(file);
        if (link(shown)) open(file);
        mark(shown);
        tooltip(shown + "\n" + help);
    }
    if (names.size() <= most_files_listed) return;
    ImGui::SetCursorPosX(left + em(3.5F));
    muted("and " + with_commas(names.size() - most_files_listed) + " more");
}

}  // namespace

void AssetStepsPanel::follow(Tab front) {
    Navigation& navigation = workspace_.navigation;
    const std::filesystem::path file = assets_.selection().file;
    const bool has_new_file = std::exchange(file_, file) != file && !file.empty();
    const bool has_new_job = std::exchange(job_, navigation.selected) != navigation.selected && navigation.selected;
    if (has_new_job && front == Tab::asset) {
        navigation.show(Tab::details);
    } else if (has_new_file && !has_new_job && front == Tab::details && navigation.selected.is_finished()) {
        navigation.show(Tab::asset);
    }
}

void AssetStepsPanel::draw() {
    if (file_.empty())
        return empty_state("No file selected", "Select one in Assets to see what the recipe does with it.");
    workspace_.status.want();
    const RecipeControl& recipe = workspace_.recipe;
    heading(file_.filename().string());
    if (!recipe.profile().empty()) muted("In the profile " + recipe.profile());
    bool is_known = true;
    bool is_used = false;
    for (std::size_t index = 0; index < recipe.steps().size(); ++index) {
        const RecipeStep& step = recipe.recipe().steps[index];
        const BatchRequest& request = recipe.steps()[index];
        const RecipeStatus::Step& known = workspace_.status.steps()[index];
        const StepStatus* status = known.status;
        const bool may_concern = is_within(file_, request.input) || is_within(file_, request.output);
        if (!may_concern || !request.is_enabled()) continue;
        const Group group(step.title, index);
        if (status == nullptr || !status->error.empty()) {
            const StateWords state = state_of(request, known);
            ImGui::Separator();
            paragraph(step.title + ": " + (state.cause.empty() ? state.word : state.cause), colour_of(state.tone));
            is_known = false;
            continue;
        }
        const ItemState* reader = status->reader_of(file_);
        const ItemState* maker = status->maker_of(file_);
        if (maker != nullptr) draw_maker(step, known, *maker);
        if (reader != nullptr) draw_reader(step, known, *reader);
        is_used = is_used || reader != nullptr || maker != nullptr;
    }
    if (std::ranges::binary_search(workspace_.status.stale_outputs(), name_of(file_))) {
        paragraph("It is a stale output: no step makes it any more. The Recipe tab can prune it.", palette().warning);
    } else if (is_known && !is_used) {
        paragraph("No step takes this file.", palette().muted);
    }
}

void AssetStepsPanel::draw_title(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item) {
    const StateWords state = state_of(known, item);
    ImGui::Separator();
    ImGui::PushFont(Context::current().bold_font(), 0);
    const Name example = item.inputs.empty() ? Name() : item.inputs.front();
    if (link(step.title)) workspace_.navigation.step_to_open = {.table = {step}, .example = example};
    ImGui::PopFont();
    tooltip("Opens the step in its form.");
    align_right(text_width(state.word));
    text(state.word, colour_of(state.tone));
    if (!state.cause.empty())
        paragraph(state.cause, state.tone == StateWords::Tone::bad ? palette().danger : palette().muted);
}

void AssetStepsPanel::draw_maker(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item) {
    const Group group("Maker");
    draw_title(step, known, item);
    draw_files("From", item.inputs, known.status->input_folder, workspace_.paths, "Selects it in Assets.",
               [&](const std::filesystem::path& file) { workspace_.navigation.reveal(file); });
}

void AssetStepsPanel::draw_reader(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item) {
    draw_title(step, known, item);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.2F));
    draw_settings(step, known, item);
    draw_files(item.freshness == Freshness::fresh ? "Made" : "Makes", item.outputs, known.status->request.output,
               workspace_.paths, "Shows it beside this file.",
               [&](const std::filesystem::path& file) { workspace_.navigation.compare(file_, file); });
    ImGui::PopStyleVar();
    ImGui::Spacing();
    if (item.freshness != Freshness::disabled) draw_buttons(step, known, item);
}

void AssetStepsPanel::draw_settings(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item) {
    const std::vector<Setting> settings = settings_of(step, workspace_.recipe.profile(), *known.status, item);
    if (settings.empty() && !step.tool->parameters.empty()) muted("Every setting has its default.");
    for (const Setting& setting : settings) {
        const auto& [key, value, override_index] = setting;
        const Group group(key, &setting - settings.data());
        text(key + " = " + text_of(value));
        const std::string why =
            override_index ? "for " + conditions_text(step.overrides[*override_index]) : "from the step";
        same_line_if_fits(text_width(why));
        if (!override_index) {
            muted(why);
        } else if (link(why)) {
            workspace_.navigation.step_to_open = {.table = {step, override_index}, .example = item.inputs.front()};
        }
        if (override_index)
            tooltip(std::format("The override at line {} sets it.", step.overrides[*override_index].line));
    }
}

void AssetStepsPanel::draw_buttons(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item) {
    const std::size_t selected = assets_.selection().count;
    const std::string files = selected > 1 ? " the " + with_commas(selected) + " selected" : "";
    if (item.is_of_whole_input) {
        if (button("Leave out" + files))
            workspace_.recipe.change(
                add_override(step, {{"files", globs_of_selection(*known.status)}, {"enabled", false}}));
        tooltip("This step has one set of settings for all its files, but it can do without some.");
    } else {
        if (button("Override" + files + "…")) open_override(step, *known.status, item);
        tooltip("Gives other settings, in this step, to just the selection.");
    }
    same_line_if_fits(button_width("Build"));
    if (button("Build", Emphasis::normal, item.freshness != Freshness::fresh)) {
        workspace_.recipe.build_step(step.title, {item.name});
        job_ = workspace_.navigation.selected;
    }
    tooltip("Runs this step on just this file.");
}

std::vector<std::string> AssetStepsPanel::globs_of_selection(const StepStatus& status) const {
    std::set<Name> names;
    std::vector<Name> selection = assets_.selected_names();
    if (selection.size() <= 1) selection = {name_of(file_)};
    for (const Name& full : selection) {
        const std::optional<Name> name = full.relative_to(name_of(status.input_folder));
        if (!name) continue;
        const ItemState* reader = status.reader_of(path_of(full));
        if (reader != nullptr && !reader->is_of_whole_input) {
            names.insert(reader->inputs.begin(), reader->inputs.end());
        } else if (reader != nullptr || status.reads_in(*name)) {
            names.insert(*name);
        }
    }
    std::vector<std::string> globs;
    std::ranges::transform(names, std::back_inserter(globs), glob_for);
    return globs;
}

/// It opens the override that these very files already have, if no later one could win over it.
void AssetStepsPanel::open_override(const RecipeStep& step, const StepStatus& status, const ItemState& item) {
    const std::vector<std::string> globs = globs_of_selection(status);
    StepFormRequest request = new_override(step, {.files = globs});
    const std::vector<Override>& overrides = status.request.overrides;
    if (!item.overrides.empty() && overrides[item.overrides.back()].files == globs &&
        std::none_of(overrides.begin() + item.overrides.back(), overrides.end(),
                     [](const Override& each) { return each.files.empty(); })) {
        request = {{step, place_in_recipe(step, workspace_.recipe.profile(), item.overrides.back())}};
    }
    request.example = item.inputs.front();
    workspace_.navigation.step_to_open = std::move(request);
}

}  // namespace tw::ui
