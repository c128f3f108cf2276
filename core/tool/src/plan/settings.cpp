#include "plan/settings.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/user.hpp>

namespace tw {

ItemSettings settings_of(const BatchRequest& request, Setup origin) {
    ItemSettings settings{.options = request.make_options(), .rename = request.rename, .is_enabled = request.enabled};
    const std::vector<Parameter>& parameters = request.tool->parameters;
    const std::vector<Value> values = complete(parameters, request.values);
    for (std::size_t index = 0; index < values.size(); ++index) {
        origin.settings.emplace_back(parameters[index].name, values[index]);
        const std::string text = to_string(values[index]);
        if (parameters[index].type != Parameter::Type::path || text.empty()) continue;
        settings.paths.push_back(parse_path(text, user_folders().home));
    }
    if (!request.rename.empty()) origin.settings.emplace_back("rename", request.rename);
    settings.setup = StoredSetup(std::move(origin));
    return settings;
}

Name mirror_of(const Name& input, std::string_view rename, std::string_view extension) {
    if (rename.empty()) return input.with_extension(extension);
    return input.parent().joined(replace_all(rename, name_mark, input.with_extension("").leaf()).append(extension));
}

Name renamed(const Name& output, std::string_view pattern, std::string_view stem) {
    if (pattern.empty()) return output;
    const std::string_view leaf = output.leaf();
    if (stem.empty() || !leaf.starts_with(stem)) stem = leaf.substr(0, leaf.size() - output.extension().size());
    return output.parent().joined(replace_all(pattern, name_mark, stem) + std::string(leaf.substr(stem.size())));
}

SettingsTable::SettingsTable(const BatchRequest& request, Setup origin, const std::filesystem::path& recipe)
    : request_(request), origin_(std::move(origin)), recipe_(recipe.filename().string()) {
    const std::filesystem::path input = tidy(std::filesystem::absolute(request.input));
    const std::filesystem::path folder = tidy(std::filesystem::absolute(request.working_folder / "."));
    for (std::uint32_t index = 0; index < request.overrides.size(); ++index) {
        for (const std::string& text : request.overrides[index].files) {
            Glob glob(text);
            glob.allow_start_above(input, folder);
            if (const Glob::Subject* name = glob.exact_name()) {
                exact_.emplace(*name, conditions_.size());
            } else {
                wild_.push_back(conditions_.size());
            }
            conditions_.push_back({std::move(glob), index});
        }
    }
    common_ = &settings_for({});
    if (!common_->problem.empty()) throw UsageError(common_->problem);
}

const ItemSettings& SettingsTable::of(const Name& file) {
    if (conditions_.empty()) return *common_;
    std::vector<std::uint32_t> matched;
    const auto take = [&](Condition& condition) {
        condition.has_matched = true;
        matched.push_back(condition.override_index);
    };
    Glob::Subject subject = Glob::subject_of(file);
    for (const std::size_t index : wild_) {
        if (conditions_[index].glob.matches(subject)) take(conditions_[index]);
    }
    for (; !subject.empty() && !exact_.empty(); subject.pop_back()) {
        for (auto [entry, end] = exact_.equal_range(subject); entry != end; ++entry) take(conditions_[entry->second]);
    }
    std::ranges::sort(matched);
    matched.erase(std::unique(matched.begin(), matched.end()), matched.end());
    return settings_for(std::move(matched));
}

const ItemSettings& SettingsTable::settings_for(std::vector<std::uint32_t> matched) {
    const auto [entry, is_new] = settings_.try_emplace(std::move(matched));
    const std::vector<std::uint32_t>& places = entry->first;
    ItemSettings& settings = entry->second;
    if (!is_new) return settings;
    const BatchRequest applied = request_.with_overrides(places);
    try {
        settings = settings_of(applied, origin_);
    } catch (const UsageError& error) {
        settings = {.setup = StoredSetup(origin_), .is_enabled = applied.enabled};
        for (const std::uint32_t index : places)
            settings.problem += place_of(index) + (index == places.back() ? ": " : ", ");
        settings.problem += error.what();
    }
    settings.overrides = places;
    return settings;
}

std::string SettingsTable::place_of(std::uint32_t override_index) const {
    if (recipe_.empty()) return std::format("override {}", override_index + 1);
    return std::format("{}:{}", recipe_, request_.overrides[override_index].line);
}

std::vector<BatchNote> SettingsTable::unmatched() const {
    constexpr std::size_t most_named = 3;
    std::map<std::uint32_t, std::vector<std::string_view>> globs;
    for (const Condition& condition : conditions_) {
        if (!condition.has_matched) globs[condition.override_index].emplace_back(condition.glob.text());
    }
    std::vector<BatchNote> notes;
    for (const auto& [index, texts] : globs) {
        std::string named;
        for (const std::string_view text : texts | std::views::take(most_named))
            named += std::format("{}'{}'", named.empty() ? "" : ", ", text);
        if (texts.size() > most_named) named += " and " + with_commas(texts.size() - most_named) + " more";
        notes.push_back({std::format("{}: the override's {} matched nothing", place_of(index), named), true});
    }
    return notes;
}

}  // namespace tw
