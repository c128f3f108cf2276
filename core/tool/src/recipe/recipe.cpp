// What a recipe's steps amount to in each profile.

#include <tickwork/tool/recipe.hpp>

#include <algorithm>

#include <tickwork/base/text.hpp>

#include "plan/settings.hpp"

namespace tw {
namespace {

void fill_in(std::string& text, std::string_view profile) {
    if (!profile.empty()) text = replace_all(text, profile_mark, profile);
}

}  // namespace

bool is_for(const Override& given, std::string_view profile) {
    return given.profiles.empty() || std::ranges::count(given.profiles, profile) > 0;
}

Values with_profile(Values keys, std::string_view profile) {
    for (auto& [key, value] : keys) {
        if (auto* text = std::get_if<std::string>(&value)) fill_in(*text, profile);
        if (auto* list = std::get_if<std::vector<std::string>>(&value)) {
            for (std::string& text : *list) fill_in(text, profile);
        }
    }
    return keys;
}

std::filesystem::path Recipe::folder() const { return tidy(std::filesystem::absolute(file)).parent_path(); }

std::string Recipe::profile_named(std::string_view name) const {
    if (name.empty()) return profiles.empty() ? "" : profiles.front();
    if (std::ranges::count(profiles, name) > 0) return std::string(name);
    throw UsageError(file.string() + ": " +
                     (profiles.empty() ? "it has no profiles" : unknown_name("profile", name, profiles)));
}

BatchRequest Recipe::request_for(const RecipeStep& step, std::string_view profile) const {
    const std::string name = profile_named(profile);
    BatchRequest request{.tool = step.tool, .working_folder = folder()};
    request.set(with_profile(step.keys, name));
    request.name = step.title;
    for (Override each : step.overrides) {
        if (!is_for(each, name)) continue;
        each.keys = with_profile(std::move(each.keys), name);
        for (std::string& glob : each.files) fill_in(glob, name);
        for (const auto& [key, value] : each.keys) {
            if (is_key_of_whole_step(key)) request.set({{key, value}});
        }
        request.overrides.push_back(std::move(each));
    }
    return request;
}

std::vector<BatchRequest> Recipe::requests(std::string_view profile) const {
    const std::string name = profile_named(profile);
    std::vector<BatchRequest> all;
    all.reserve(steps.size());
    for (const RecipeStep& step : steps) all.push_back(request_for(step, name));
    return all;
}

Values values_for(const BatchRequest& request, const std::filesystem::path& file) {
    const Name full = name_of(file);
    const Name name = full.relative_to(name_of(request.input)).value_or(Name());
    SettingsTable table(request, {}, {});
    const BatchRequest applied = request.with_overrides(table.of(name.empty() ? Name(full.leaf()) : name).overrides);
    return with_full_paths(request.tool->parameters, applied.values, request.working_folder);
}

std::string glob_for(const Name& name) {
    std::string glob = name.parent().empty() ? "./" : "";
    for (const char letter : name.text()) {
        if (letter == '*' || letter == '?' || letter == '[' || letter == '{' || letter == '}') {
            glob += {'[', letter, ']'};
        } else {
            // In a glob, a backslash separates folders.
            glob += letter == '\\' ? '?' : letter;
        }
    }
    return glob;
}

}  // namespace tw
