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

std::string first_failure(const StepStatus* status, const Failures* failures) {
    if (failures != nullptr && !failures->items.empty())
        return failures->items.begin()->first.text() + ": " + failures->items.begin()->second.cause;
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

std::vector<Feed> feeds_of(std::span<const RecipeStatus::Step> steps) {
    std::vector<std::vector<std::size_t>> readers_of(steps.size());
    for (std::size_t reader = 0; reader < steps.size(); ++reader) {
        for (const std::size_t writer : steps[reader].sources) readers_of[writer].push_back(reader);
    }
    std::vector<Feed> feeds;
    for (std::size_t writer = 0; writer < steps.size(); ++writer) {
        const std::vector<std::size_t>& readers = readers_of[writer];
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

StateWords state_of(const BatchRequest& request, const RecipeStatus::Step& step) {
    if (!request.is_enabled()) return {"Disabled"};
    if (step.running != nullptr) return {"Building", Tone::busy};
    const StepStatus* status = step.is_outdated ? nullptr : step.status;
    const Failures* failures = step.failures;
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
    if (status == nullptr) return {"Checking…"};
    const std::size_t count = status->items.size() - status->count(Freshness::disabled);
    if (count == 0) return {"No files", Tone::pending};
    if (stale > 0) return {with_commas(stale) + " stale", Tone::pending};
    if (!request.tool->writes) return {"Checks " + counted(count, "file")};
    const std::size_t skipped = status->count(Freshness::skipped);
    return {skipped == 0 ? "Fresh" : "Fresh, " + with_commas(skipped) + " skipped", Tone::good};
}

StateWords state_of(const RecipeStatus::Step& step, const ItemState& item) {
    if (step.running != nullptr) return {"Building", Tone::busy};
    if (step.failures != nullptr) {
        if (const auto failure = step.failures->items.find(item.name); failure != step.failures->items.end())
            return {"Failed", Tone::bad, capitalised(failure->second.cause)};
    }
    if (step.is_outdated) return {"Checking…"};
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
        case Freshness::disabled:
            return {"Left out"};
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
    if (!applied.enabled) settings = {{"enabled", false}};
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
