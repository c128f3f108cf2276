#include "model/recipe_words.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>

#include "model/field.hpp"
#include "model/job_text.hpp"

namespace tw::ui {
namespace {

using Tone = StateWords::Tone;

std::string first_failure(const StepStatus* status, const RecipeStatus::Failures* failures) {
    if (failures != nullptr && !failures->items.empty())
        return failures->items.begin()->first.text() + ": " + failures->items.begin()->second;
    const ItemState& item = status->items[status->first_failed];
    return item.name.text() + ": " + item.reason;
}

}  // namespace

std::string listed(const std::vector<std::string>& words) {
    constexpr std::size_t most = 3;
    std::string text;
    for (const std::string& word : words | std::views::take(most))
        text += (text.empty() ? "" : ", ") + word.substr(word.starts_with("./") ? 2 : 0);
    return words.size() > most ? std::format("{} and {} more", text, with_commas(words.size() - most)) : text;
}

std::string keys_text(const Values& keys) {
    std::string text;
    for (const auto& [key, value] : keys)
        text += std::format("{}{} = {}", text.empty() ? "" : ", ", key, text_of(value));
    return text;
}

std::string conditions_text(const Override& shown) {
    const std::string files = shown.files.empty() ? "all files" : listed(shown.files);
    return shown.profiles.empty() ? files : files + " in " + listed(shown.profiles);
}

std::vector<Feed> feeds_of(const Workspace& workspace) {
    const std::vector<RecipeStep>& steps = workspace.recipe.recipe().steps;
    std::vector<Feed> feeds;
    for (std::size_t writer = 0; writer < steps.size(); ++writer) {
        std::vector<std::size_t> readers;
        for (std::size_t reader = 0; reader < steps.size(); ++reader) {
            if (std::ranges::count(workspace.status.sources_of(steps[reader].title), steps[writer].title) > 0)
                readers.push_back(reader);
        }
        if (readers.empty()) continue;
        const std::size_t first = std::min(writer, readers.front());
        const std::size_t last = std::max(writer, readers.back());
        std::size_t lane = 0;
        const auto is_in_the_way = [&](const Feed& other) {
            return other.lane == lane && std::min(other.writer, other.reader) < last &&
                   std::max(other.writer, other.reader) > first;
        };
        while (std::ranges::any_of(feeds, is_in_the_way)) ++lane;
        for (const std::size_t reader : readers) feeds.push_back({writer, reader, lane});
    }
    return feeds;
}

StateWords state_of(const Workspace& workspace, const BatchRequest& step) {
    const std::string title = step.title();
    if (!step.is_enabled()) return {"Disabled"};
    if (workspace.status.running_batch_of(title) != nullptr) return {"Building", Tone::busy};
    const StepStatus* status = workspace.status.status_of(title);
    const RecipeStatus::Failures* failures = workspace.status.failures_of(title);
    if (status != nullptr && !status->error.empty()) return {"Can't run", Tone::bad, capitalised(status->error)};
    if (failures != nullptr && !failures->error.empty()) return {"Failed", Tone::bad, capitalised(failures->error)};
    const std::size_t failed_last_time = failures != nullptr ? failures->items.size() : 0;
    const std::size_t failed = failed_last_time + (status != nullptr ? status->count(Freshness::failed) : 0);
    const std::size_t stale = status != nullptr ? status->count(Freshness::stale) : 0;
    if (failed > 0) {
        const std::string rest =
            stale > failed_last_time ? ", " + with_commas(stale - failed_last_time) + " stale" : "";
        return {with_commas(failed) + " failed" + rest, Tone::bad, first_failure(status, failures)};
    }
    if (status == nullptr) return {workspace.status.error().empty() ? "Checking…" : "Can't run"};
    if (status->items.empty()) return {"No files", Tone::pending};
    if (stale > 0) return {with_commas(stale) + " stale", Tone::pending};
    if (!step.tool->writes) return {"Checks " + counted(status->items.size(), "file")};
    const std::size_t skipped = status->count(Freshness::skipped);
    return {skipped == 0 ? "Fresh" : "Fresh, " + with_commas(skipped) + " skipped", Tone::good};
}

StateWords state_of(const Workspace& workspace, const StepStatus& step, const ItemState& item) {
    if (workspace.status.running_batch_of(step.request.title()) != nullptr) return {"Building", Tone::busy};
    if (const RecipeStatus::Failures* failures = workspace.status.failures_of(step.request.title())) {
        if (const auto failure = failures->items.find(item.name); failure != failures->items.end())
            return {"Failed", Tone::bad, capitalised(failure->second)};
    }
    const std::string cause = capitalised(item.reason);
    switch (item.freshness) {
        case Freshness::fresh:
            return {"Fresh", Tone::good, cause};
        case Freshness::stale:
            return {"Stale", Tone::pending, cause};
        case Freshness::failed:
            return {"Failed", Tone::bad, cause};
        case Freshness::skipped:
            return {"Skipped", Tone::plain, cause};
        case Freshness::checked:
            break;
    }
    return {"Checked by each build"};
}

std::size_t place_in_recipe(const RecipeStep& step, const std::string& profile, std::size_t place) {
    const auto is_it = [&](const Override& each) { return is_for(each, profile) && place-- == 0; };
    return std::ranges::find_if(step.overrides, is_it) - step.overrides.begin();
}

std::vector<Setting> settings_of(const RecipeStep& step, const std::string& profile, const StepStatus& status,
                                 const ItemState& item) {
    const BatchRequest applied = status.request.with_overrides(item.overrides);
    std::vector<Setting> settings;
    for (const Parameter& parameter : step.tool->parameters) {
        if (applied.values.contains(parameter.name))
            settings.push_back({parameter.name, applied.values.at(parameter.name)});
    }
    if (!applied.rename.empty()) settings.push_back({"rename", applied.rename});
    for (std::uint32_t place = 0; place < status.request.overrides.size(); ++place) {
        const Override& each = status.request.overrides[place];
        if (!each.files.empty() && std::ranges::count(item.overrides, place) == 0) continue;
        for (Setting& setting : settings) {
            if (each.keys.contains(setting.key)) setting.override_index = place_in_recipe(step, profile, place);
        }
    }
    return settings;
}

}  // namespace tw::ui
