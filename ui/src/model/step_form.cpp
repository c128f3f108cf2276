#include "model/step_form.hpp"

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>

#include "model/recipe_words.hpp"

namespace tw::ui {
namespace {

using Part = Field::Part;
using Type = Parameter::Type;
using Words = std::vector<std::string>;

constexpr const char* every_profile = "every profile";

/// Its text is the names of its profiles, as in a list.
Field profile_field(const Words& profiles) {
    Field field = field_of(Part::folders, Type::choice, "profile", "The profile in which it applies.");
    field.parameter.fallback = every_profile;
    field.parameter.choices = {every_profile};
    for (const std::string& name : profiles) field.parameter.choices.push_back(text_of(Words{name}));
    return field;
}

Words titles_in(const Recipe& recipe) {
    Words titles;
    std::ranges::transform(recipe.steps, std::back_inserter(titles), &RecipeStep::title);
    return titles;
}

}  // namespace

Value key_of(const Field& field, const TypedPaths& paths) {
    const std::string& name = field.parameter.name;
    if (field.text.empty()) return {};
    if (name == "profile" && field.part != Part::options) return words_of(field.text);
    if (name != "input" && name != "output") return field.value();
    const std::filesystem::path path = paths.parse(field.text);
    const bool is_full = std::filesystem::path(field.text).is_absolute();
    return is_full ? path_text(path.lexically_proximate(paths.project())) : field.text;
}

StepFormRequest new_override(RecipeStep step, Override begun) {
    const std::size_t index = step.overrides.size();
    step.overrides.push_back(std::move(begun));
    return {.table = {std::move(step), index}, .is_new = true};
}

std::string default_output(const Tool& tool, const std::filesystem::path& input, const Workspace& workspace) {
    const std::filesystem::path& project = workspace.paths.project();
    if (project.empty()) return {};
    const std::filesystem::path folder = input.has_extension() && tool.takes(input) ? input.parent_path() : input;
    std::filesystem::path output = "build";
    if (!workspace.recipe.recipe().profiles.empty()) output /= profile_mark;
    output /= tool.info.name;
    return path_text(folder != project && is_within(folder, project) ? output / folder.lexically_relative(project)
                                                                     : output);
}

StepForm::StepForm(Workspace& workspace, StepFormRequest start)
    : workspace_(workspace),
      table_(std::move(start.table)),
      is_new_(start.is_new),
      example_(std::move(start.example)),
      revision_(workspace.recipe.revision()) {
    titles_ = titles_in(workspace.recipe.recipe());
    revert();
}

void StepForm::revert() {
    conflict_.clear();
    make_fields();
    check();
}

void StepForm::make_fields() {
    const Tool& tool = *table_.step.tool;
    const Values written = table_.keys();
    fields_.clear();
    const auto add = [&](Field field) {
        const std::string& name = field.parameter.name;
        field.text = text_of(value_in(written, name));
        Words& choices = field.parameter.choices;
        if (!choices.empty() && !field.text.empty() && std::ranges::count(choices, field.text) == 0)
            choices.push_back(field.text);
        fields_.push_back(std::move(field));
    };
    if (!is_override()) add(field_of(Part::folders, Type::text, "name", "The step's name in menus and reports."));
    if (is_override() && !workspace_.recipe.recipe().profiles.empty())
        add(profile_field(workspace_.recipe.recipe().profiles));
    if (is_override())
        add(field_of(Part::folders, Type::list, "files",
                     "The files that it is for, as patterns from the step's input, such as sky/*."));
    const Part folders = is_override() ? Part::selection : Part::folders;
    add(field_of(folders, Type::text, "input", "A folder or one file. {profile} stands for the profile's name."));
    if (tool.writes)
        add(field_of(folders, Type::text, "output",
                     "The folder that gets the results. {profile} stands for the profile's name."));
    for (const Parameter& parameter : tool.parameters) {
        if (!is_override() || (parameter.name != "files" && parameter.name != "profile")) add({.parameter = parameter});
    }
    for (Field& field : file_fields(tool)) add(std::move(field));
    if (tool.parameter("enabled") != nullptr) return;
    add(field_of(Part::selection, Type::flag, "enabled", "Whether the step builds them at all."));
    fields_.back().parameter.fallback = true;
}

bool StepForm::is_touched() const {
    const Values written = table_.keys();
    return std::ranges::any_of(
        fields_, [&](const Field& field) { return field.text != text_of(value_in(written, field.parameter.name)); });
}

bool StepForm::is_for(const StepFormRequest& request) const {
    return is_new_ == request.is_new && table_.step == request.table.step &&
           table_.override_index == request.table.override_index;
}

void StepForm::follow_table() {
    const Recipe& recipe = workspace_.recipe.recipe();
    const std::vector<std::string> titles = std::exchange(titles_, titles_in(recipe));
    if (is_new_ && !is_override()) return;
    RecipeTable shown = is_new_ ? RecipeTable{step_in_recipe()} : table_;
    std::optional<RecipeTable> now = find_table(recipe, shown);
    // A step with a new name may be this one.
    for (const RecipeStep& step : recipe.steps) {
        if (now || std::ranges::count(titles, step.title) > 0 || titles.size() != titles_.size()) continue;
        shown.step.keys.erase("name");
        if (step.keys.contains("name")) shown.step.keys["name"] = step.keys.at("name");
        now = find_table(recipe, shown);
    }
    has_gone_ = !now && !is_touched();
    if (now) {
        table_ = is_new_ ? new_override(now->step, table_.step.overrides.back()).table : *now;
    } else if (!is_override()) {
        table_.step.overrides.clear();
        is_new_ = was_removed_ = true;
    } else if (const std::optional<RecipeTable> step = find_table(recipe, {table_.step}); step && !is_new_) {
        table_ = new_override(step->step, table_.step.overrides[*table_.override_index]).table;
        is_new_ = was_removed_ = true;
    }
}

void StepForm::follow() {
    if (!workspace_.recipe.mistake().empty() || std::exchange(revision_, workspace_.recipe.revision()) == revision_)
        return;
    const Values before = table_.keys();
    follow_table();
    const std::vector<Field> typed = std::move(fields_);
    make_fields();
    for (const Field& old : typed) {
        const auto field =
            std::ranges::find(fields_, old.parameter.name, [](const Field& each) { return each.parameter.name; });
        const std::string started_with = text_of(value_in(before, old.parameter.name));
        if (field == fields_.end() || old.text == started_with) continue;
        const std::string theirs = std::exchange(field->text, old.text);
        if (theirs == started_with || theirs == old.text || workspace_.recipe.is_changing()) continue;
        conflict_ += std::format("{}{} is now {} in the file.", conflict_.empty() ? "" : " ", old.parameter.name,
                                 theirs.empty() ? "unset" : theirs);
    }
    check();
}

void StepForm::edited() { check(); }

RecipeStep StepForm::edited_step() const {
    RecipeStep step = table_.step;
    if (is_override()) {
        step.overrides[*table_.override_index] = override_of(keys_);
    } else {
        step.keys = keys_;
    }
    return step;
}

void StepForm::check() {
    const Values written = table_.keys();
    const auto read = [&](const Field& field) {
        const std::string& name = field.parameter.name;
        // What the user has left alone stays exactly as it is written.
        const bool is_untouched = field.text == text_of(value_in(written, name));
        const Value value = is_untouched ? value_in(written, name) : key_of(field, workspace_.paths);
        if (value != Value()) keys_[name] = value;
    };
    keys_.clear();
    caution_ = was_removed_ ? "It is no longer in the recipe. Save adds it again." : "";
    Recipe recipe{workspace_.recipe.file(), workspace_.recipe.recipe().profiles};
    const auto make_request = [&] {
        const Tool& tool = *table_.step.tool;
        if (!is_override() && tool.writes && !keys_.contains("output") && keys_.contains("input"))
            keys_["output"] = default_output(tool, workspace_.paths.resolve(to_string(keys_["input"])), workspace_);
        const Words wanted = is_override() ? override_of(keys_).profiles : Words();
        profile_ = workspace_.recipe.profile();
        if (!wanted.empty() && std::ranges::count(wanted, profile_) == 0) profile_ = wanted.front();
        request_ = recipe.request_for(edited_step(), profile_);
        inherit();
    };
    problem_ = check_fields(fields_, read, [&] {
        make_request();
        if (!is_override()) return validate(request_);
        const Override made = override_of(keys_);
        if (made.files.empty() && made.profiles.empty())
            throw UsageError("Choose the files or the profile that it is for.");
        const auto whole =
            std::ranges::find_if(made.keys, [](const auto& key) { return is_key_of_whole_step(key.first); });
        if (!made.files.empty() && whole != made.keys.end())
            throw UsageError(whole->first + " is for a whole step, so it can't be set for some files");
        validate(request_.with_overrides({static_cast<std::uint32_t>(
            std::ranges::find(request_.overrides, 0U, &Override::line) - request_.overrides.begin())}));
        if (made.keys.empty()) throw UsageError("Change the settings that are to differ.");
    });
}

/// The places of those of the request's other overrides that are known to match it by their files.
std::vector<std::uint32_t> StepForm::overrides_of_example() const {
    const StepStatus* status = workspace_.status.status_of(table_.step.title);
    const ItemState* item = status != nullptr ? status->reader_of(status->input_folder / path_of(example_)) : nullptr;
    std::vector<std::uint32_t> places;
    for (std::uint32_t place = 0; item != nullptr && place < request_.overrides.size(); ++place) {
        const auto has_same_files = [&](std::uint32_t known) {
            return status->request.overrides[known].files == request_.overrides[place].files;
        };
        if (std::ranges::any_of(item->overrides, has_same_files)) places.push_back(place);
    }
    return places;
}

/// An override's empty field stands for what its files would get without it.
void StepForm::inherit() {
    BatchRequest rest = request_;
    const auto own = std::ranges::find(rest.overrides, 0U, &Override::line);
    const std::vector<std::uint32_t> matching = overrides_of_example();
    for (auto later = own; later != rest.overrides.end(); ++later) {
        const auto shared =
            std::ranges::find_if(own->keys, [&](const auto& key) { return later->keys.contains(key.first); });
        const bool matches = later->files.empty() || std::ranges::count(matching, later - rest.overrides.begin()) > 0;
        if (later == own || !matches || shared == own->keys.end()) continue;
        caution_ =
            std::format("The later override for {} sets {} too, and wins.", conditions_text(*later), shared->first);
    }
    rest.overrides.erase(is_override() ? own : rest.overrides.begin(), rest.overrides.end());
    rest = is_override() ? rest.with_overrides(matching) : BatchRequest{.tool = rest.tool};
    for (Field& field : fields_) {
        Parameter& parameter = field.parameter;
        if (field.part == Part::options) {
            const Value inherited = value_in(rest.values, parameter.name);
            parameter.fallback = inherited != Value() ? inherited : rest.tool->parameter(parameter.name)->fallback;
            parameter.about.required &= !is_override();
        } else if (parameter.name == "rename") {
            parameter.fallback = rest.rename.empty() ? std::string(name_mark) : rest.rename;
        } else if (parameter.name == "enabled") {
            parameter.fallback = rest.enabled;
        }
    }
}

std::string StepForm::hint(const Field& field) const {
    const std::string& name = field.parameter.name;
    if (field.part == Part::options || name == "rename") return field.hint();
    if (name == "files") return "every file";
    if (name == "name") return table_.step.title.empty() ? std::string(table_.step.tool->title()) : table_.step.title;
    if (is_override() && table_.step.keys.contains(name)) return text_of(table_.step.keys.at(name));
    if (name == "output" && keys_.contains(name)) return to_string(keys_.at(name));
    return field.is_filter() ? field.hint() : "Type, choose or drop";
}

RecipeChange StepForm::change() const {
    if (!is_new_) return set_keys(table_, keys_);
    if (!is_override()) return add_step(table_.step.tool, keys_);
    return add_override(step_in_recipe(), keys_);
}

RecipeStep StepForm::step_in_recipe() const {
    RecipeStep step = table_.step;
    if (is_new_ && is_override()) step.overrides.pop_back();
    return step;
}

void StepForm::saved(RecipeTable table) {
    table_ = std::move(table);
    is_new_ = was_removed_ = has_gone_ = false;
    titles_ = titles_in(workspace_.recipe.recipe());
    revision_ = workspace_.recipe.revision();
    revert();
}

}  // namespace tw::ui
