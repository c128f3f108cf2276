#include "model/recipe_changes.hpp"

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>

namespace tw::ui {
namespace {

using Place = RecipeText::Place;
using Words = std::vector<std::string>;

bool is_same(const Override& one, const Override& other) {
    return one.profiles == other.profiles && one.files == other.files && one.keys == other.keys;
}

bool is_same(const RecipeStep& one, const RecipeStep& other) {
    return one.tool->info.name == other.tool->info.name && one.keys == other.keys &&
           std::ranges::equal(one.overrides, other.overrides, [](auto& a, auto& b) { return is_same(a, b); });
}

[[noreturn]] void refuse_as_changed(const std::string& what) {
    throw UsageError(what + " was changed or removed meanwhile, so the recipe was left as it is");
}

/// The place of the first that passes the strictest test that any passes.
template <class T, class... Tests>
std::optional<std::size_t> best_match(const std::vector<T>& all, const Tests&... tests) {
    auto found = all.end();
    ((found = found != all.end() ? found : std::ranges::find_if(all, tests)), ...);
    return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
}

bool has_same(const RecipeStep& one, const RecipeStep& other, std::initializer_list<const char*> keys) {
    return one.tool->info.name == other.tool->info.name && std::ranges::all_of(keys, [&](const char* key) {
               return value_in(one.keys, key) == value_in(other.keys, key);
           });
}

/// Whether both are one step, before and after a change. A title that isn't written goes by position, so it can't tell.
bool is_version_of(const RecipeStep& one, const RecipeStep& other) {
    return one.keys.contains("name") ? has_same(one, other, {"name"})
                                     : has_same(one, other, {"name", "input", "output", "include", "exclude"});
}

/// The place of the one that passes the test, if no other does now, or did before.
template <class T>
std::optional<std::size_t> only_match(const std::vector<T>& now, const std::vector<T>& before, const auto& test) {
    if (std::ranges::count_if(now, test) != 1 || std::ranges::count_if(before, test) > 1) return std::nullopt;
    return std::ranges::find_if(now, test) - now.begin();
}

/// Unless it `must_be_same`, the table may have been changed in part.
Place find(const Recipe& recipe, const RecipeTable& shown, bool must_be_same = false) {
    const auto is_equal = [&](const RecipeStep& step) { return is_same(step, shown.step); };
    std::optional<std::size_t> step = best_match(
        recipe.steps, [&](const RecipeStep& each) { return is_equal(each) && each.title == shown.step.title; },
        is_equal);
    if (!step && (!must_be_same || shown.override_index))
        step = only_match(recipe.steps, {}, [&](const RecipeStep& each) { return is_version_of(shown.step, each); });
    if (!step) refuse_as_changed(shown.step.title);
    if (!shown.override_index || is_equal(recipe.steps[*step])) return {*step, shown.override_index};

    const Override& wanted = shown.step.overrides[*shown.override_index];
    const std::vector<Override>& overrides = recipe.steps[*step].overrides;
    std::optional<std::size_t> index =
        best_match(overrides, [&](const Override& each) { return is_same(each, wanted); });
    if (!index && !must_be_same) {
        index = only_match(overrides, shown.step.overrides, [&](const Override& each) {
            return each.files == wanted.files && (each.profiles == wanted.profiles || each.keys == wanted.keys);
        });
    }
    if (!index) refuse_as_changed("The override");
    return {*step, index};
}

/// A list of one glob or one profile reads better without its brackets.
Value as_written(const std::string& key, const Value& value) {
    const auto* words = std::get_if<Words>(&value);
    const bool is_short = words != nullptr && words->size() == 1 && (key == "profile" || key == "files");
    return is_short ? words->front() : value;
}

/// In the order of a form.
RecipeText::Keys in_order(const Tool& tool, const Values& keys) {
    Words order{"name", "tool", "profile", "files", "input", "output", "include", "exclude"};
    for (const Parameter& parameter : tool.parameters) order.push_back(parameter.name);
    RecipeText::Keys ordered;
    for (const auto& [key, value] : keys) ordered.emplace_back(key, as_written(key, value));
    std::ranges::stable_sort(ordered, {}, [&](const auto& entry) { return std::ranges::find(order, entry.first); });
    return ordered;
}

bool has_step(const Recipe& recipe, const std::string& title) {
    return std::ranges::count(recipe.steps, title, &RecipeStep::title) > 0;
}

void require_free_name(const Recipe& recipe, const Value& name) {
    if (has_step(recipe, to_string(name))) throw UsageError("another step is named " + to_string(name));
}

Words::iterator find_profile(Words& profiles, const std::string& name) {
    const auto found = std::ranges::find(profiles, name);
    if (found == profiles.end()) refuse_as_changed("The profile " + name);
    return found;
}

/// Once the last profile has gone, nothing would fill in the mark.
void write_out_profile(RecipeDraft& draft, const Recipe& recipe, const std::string& name) {
    for (std::size_t index = 0; index < recipe.steps.size(); ++index) {
        const RecipeStep& step = recipe.steps[index];
        for (std::size_t place = 0; place <= step.overrides.size(); ++place) {
            const RecipeTable table{step, place < step.overrides.size() ? std::optional(place) : std::nullopt};
            const Values keys = table.keys();
            for (const auto& [key, value] : with_profile(keys, name)) {
                if (value != keys.at(key)) draft.text.set({index, table.override_index}, key, as_written(key, value));
            }
        }
    }
}

}  // namespace

Values RecipeTable::keys() const {
    if (!override_index) return step.keys;
    const Override& shown = step.overrides[*override_index];
    Values all = shown.keys;
    if (!shown.profiles.empty()) all["profile"] = shown.profiles;
    if (!shown.files.empty()) all["files"] = shown.files;
    return all;
}

std::string RecipeTable::title() const { return override_index ? "an override of " + step.title : step.title; }

std::optional<RecipeTable> find_table(const Recipe& recipe, const RecipeTable& shown) try {
    const Place place = find(recipe, shown);
    return RecipeTable{recipe.steps[place.step], place.override_index};
} catch (const UsageError&) {
    return std::nullopt;
}

Value value_in(const Values& keys, const std::string& key) {
    const auto found = keys.find(key);
    return found == keys.end() ? Value() : found->second;
}

Override override_of(Values keys) {
    const auto take = [&](const char* key) {
        const auto entry = keys.extract(key);
        return entry ? std::get<Words>(entry.mapped()) : Words();
    };
    Override made{.profiles = take("profile"), .files = take("files")};
    made.keys = std::move(keys);
    return made;
}

std::optional<std::size_t> deciding_override(const RecipeStep& step, const std::string& profile) {
    for (std::size_t index = step.overrides.size(); index-- > 0;) {
        const Override& each = step.overrides[index];
        const Value enabled = value_in(each.keys, "enabled");
        if (is_for(each, profile) && (each.files.empty() ? enabled != Value() : enabled == Value(true))) return index;
    }
    return std::nullopt;
}

RecipeChange add_step(const ToolRef& tool, Values keys) {
    keys["tool"] = tool->info.name;
    return {std::format("Add a step of {}", tool->title()), [tool, keys = std::move(keys)](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                require_free_name(recipe, value_in(keys, "name"));
                draft.text.add_step(in_order(*tool, keys));
                draft.subject = {recipe.steps.size()};
            }};
}

RecipeChange add_override(RecipeStep step, Values keys) {
    std::string title = "Add an override to " + step.title;
    return {std::move(title), [step = std::move(step), keys = std::move(keys)](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                const std::size_t index = find(recipe, {step}).step;
                draft.text.add_override(index, in_order(*step.tool, keys));
                draft.subject = {index, recipe.steps[index].overrides.size()};
            }};
}

RecipeChange set_keys(RecipeTable table, Values keys) {
    std::string title = "Change " + table.title();
    return {std::move(title), [table = std::move(table), keys = std::move(keys)](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                const Place place = find(recipe, table);
                const RecipeStep& step = recipe.steps[place.step];
                const Values shown = table.keys();
                const Values now = RecipeTable{step, place.override_index}.keys();
                Values touched = keys;
                for (const auto& [key, value] : shown) touched.try_emplace(key);
                std::erase_if(touched, [&](const auto& entry) { return entry.second == value_in(shown, entry.first); });
                for (const auto& [key, value] : touched) {
                    if (value_in(now, key) != value && value_in(now, key) != value_in(shown, key))
                        refuse_as_changed("Its " + key);
                    if (key == "name" && value != Value(step.title)) require_free_name(recipe, value);
                }
                for (const auto& [key, value] : in_order(*step.tool, touched)) draft.text.set(place, key, value);
                draft.subject = place;
            }};
}

RecipeChange set_enabled(RecipeStep step, bool enabled, std::string profile) {
    std::string title = (enabled ? "Enable " : "Disable ") + step.title + (profile.empty() ? "" : " in " + profile);
    return {std::move(title), [step = std::move(step), enabled, profile = std::move(profile)](RecipeDraft& draft) {
                if (step.tool->parameter("enabled") != nullptr)
                    throw UsageError(step.tool->info.name + " has an option of its own that is named enabled");
                const Recipe recipe = draft.read();
                const std::size_t index = find(recipe, {step}).step;
                if (profile.empty()) return draft.text.set({index}, "enabled", enabled ? Value() : false);
                RecipeStep rest = recipe.steps[index];
                const std::optional<std::size_t> last = deciding_override(rest, profile);
                if (!last || rest.overrides[*last].profiles != Words{profile} || !rest.overrides[*last].files.empty())
                    return draft.text.add_override(index, {{"profile", profile}, {"enabled", enabled}});
                Values& keys = rest.overrides[*last].keys;
                keys.erase("enabled");
                const bool is_needed = recipe.request_for(rest, profile).is_enabled() != enabled;
                if (!is_needed && keys.empty() && !draft.text.has_comments({index, last}))
                    return draft.text.remove({index, last});
                draft.text.set({index, last}, "enabled", is_needed || keys.empty() ? enabled : Value());
            }};
}

RecipeChange duplicate_step(RecipeStep step) {
    std::string title = "Duplicate " + step.title;
    return {std::move(title), [step = std::move(step)](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                const std::size_t index = find(recipe, {step}).step;
                std::string name = step.title + " copy";
                for (int number = 2; has_step(recipe, name); ++number)
                    name = std::format("{} copy {}", step.title, number);
                draft.text.duplicate(index);
                draft.subject = {index + 1};
                draft.text.set(*draft.subject, "name", name);
            }};
}

RecipeChange move_table(RecipeTable table, bool is_down) {
    std::string title = std::format("Move {} {}", table.title(), is_down ? "down" : "up");
    return {std::move(title), [table = std::move(table), is_down](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                Place place = find(recipe, table);
                std::size_t& index = place.override_index ? *place.override_index : place.step;
                const std::size_t count =
                    place.override_index ? recipe.steps[place.step].overrides.size() : recipe.steps.size();
                if (is_down ? index + 1 == count : index-- == 0) return;
                draft.text.swap_with_next(place);
            }};
}

RecipeChange remove_table(RecipeTable table) {
    std::string title = "Delete " + table.title();
    return {std::move(title),
            [table = std::move(table)](RecipeDraft& draft) { draft.text.remove(find(draft.read(), table, true)); }};
}

RecipeChange add_profile(std::string name) {
    std::string title = "Add the profile " + name;
    return {std::move(title), [name = std::move(name)](RecipeDraft& draft) {
                Words profiles = draft.read().profiles;
                profiles.push_back(name);
                draft.text.set_profiles(profiles);
            }};
}

RecipeChange make_default_profile(std::string name) {
    std::string title = "Make " + name + " the default profile";
    return {std::move(title), [name = std::move(name)](RecipeDraft& draft) {
                Words profiles = draft.read().profiles;
                const auto found = find_profile(profiles, name);
                std::rotate(profiles.begin(), found, found + 1);
                draft.text.set_profiles(profiles);
            }};
}

RecipeChange rename_profile(std::string name, std::string new_name) {
    std::string title = (new_name.empty() ? "Delete the profile " : "Rename the profile ") + name;
    return {std::move(title), [name = std::move(name), new_name = std::move(new_name)](RecipeDraft& draft) {
                const Recipe recipe = draft.read();
                const auto renamed = [&](Words names) {
                    *find_profile(names, name) = new_name;
                    std::erase(names, "");
                    return names;
                };
                const Words profiles = renamed(recipe.profiles);
                if (profiles.empty()) write_out_profile(draft, recipe, name);
                for (std::size_t index = 0; index < recipe.steps.size(); ++index) {
                    const std::vector<Override>& overrides = recipe.steps[index].overrides;
                    for (std::size_t place = overrides.size(); place-- > 0;) {
                        if (std::ranges::count(overrides[place].profiles, name) == 0) continue;
                        const Words left = renamed(overrides[place].profiles);
                        left.empty() ? draft.text.remove({index, place})
                                     : draft.text.set({index, place}, "profile", as_written("profile", left));
                    }
                }
                draft.text.set_profiles(profiles);
            }};
}

}  // namespace tw::ui
