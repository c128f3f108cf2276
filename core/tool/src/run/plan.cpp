#include "run/plan.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <system_error>
#include <unordered_set>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/files.hpp>

#include "disk/walk.hpp"
#include "run/selection.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
    if (error) throw UsageError(path.string() + ": " + error.message());
    return real.has_filename() ? real : real.parent_path();
}

/// Says whether a folder may hold one of the request's `only`, or a file that would collide with one.
std::function<bool(const std::string&)> folder_filter(const BatchRequest& request) {
    // A tool's own plan may take an item's inputs from anywhere.
    if (request.only.empty() || request.tool->plan) return [](const std::string&) { return true; };
    std::set<std::string> wanted;
    for (const std::string& name : request.only) wanted.insert(fold_case(name) + "/");
    return [wanted = std::move(wanted)](const std::string& prefix) {
        const std::string folder = fold_case(prefix);
        const auto below = wanted.lower_bound(folder);
        if (below != wanted.end() && below->starts_with(folder)) return true;
        for (std::size_t end = folder.find('/'); end != std::string::npos; end = folder.find('/', end + 1)) {
            if (wanted.contains(folder.substr(0, end + 1))) return true;
        }
        return false;
    };
}

/// Gives the sorted inputs, and adds a failing item for each subfolder that can't be read.
std::vector<std::string> scan(const BatchRequest& request, const Places& places, std::vector<PlannedItem>& failures,
                              Work& work) {
    if (places.is_one_file()) return {places.input.filename().string()};
    const Selection selection(request);
    std::vector<std::string> inputs;
    const Walk visitor{
        .ignored = places.ignored,
        .on_folder = folder_filter(request),
        .on_file =
            [&](const std::string& prefix, std::string_view file) {
                std::string name;
                name.reserve(prefix.size() + file.size());
                if (selection.takes(name.append(prefix).append(file))) inputs.push_back(std::move(name));
            },
        .on_unreadable =
            [&](const std::string& prefix, const FileError& error) {
                if (prefix.empty()) throw FileError(request.input, error.cause());
                if (selection.excludes(prefix)) return;
                failures.push_back({.name = prefix.substr(0, prefix.size() - 1), .problem = error.cause()});
            },
    };
    walk(places.input, visitor, work);
    std::ranges::sort(inputs);
    return inputs;
}

std::vector<PlannedItem> items_of(const Tool& tool, const std::any& options, std::vector<std::string> inputs) {
    if (tool.plan) return inputs.empty() ? std::vector<PlannedItem>() : tool.plan(options, inputs);
    std::vector<PlannedItem> items(inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        PlannedItem& item = items[index];
        item.name = inputs[index];
        if (tool.writes) item.outputs.push_back(mirror_name(item.name, tool.output_extension(options, item.name)));
        item.inputs.push_back(std::move(inputs[index]));
    }
    return items;
}

struct Claim {
    std::uint64_t hash;
    std::uint32_t item;
    std::uint32_t output;

    auto operator<=>(const Claim&) const = default;
};

void refuse_collision(std::span<const Claim> rivals, std::vector<PlannedItem>& items) {
    for (const Claim& claim : rivals) {
        const Claim& rival = &claim == rivals.data() ? rivals[1] : rivals[0];
        PlannedItem& item = items[claim.item];
        const PlannedItem& other = items[rival.item];
        if (item.outputs.empty() || other.outputs.empty()) continue;
        const std::string& output = item.outputs[claim.output];
        const std::string more = rivals.size() > 2 ? " and " + counted(rivals.size() - 2, "other file") : "";
        const bool is_same = output == other.outputs[rival.output];
        item.problem = std::format("its output {} is also the output of {}{}{}", output, other.name, more,
                                   is_same ? "" : ", but for letter case");
    }
}

/// Gives the plan's claims, and refuses the items that share one.
std::vector<std::uint64_t> stake_claims(std::vector<PlannedItem>& items, const Setup& setup) {
    std::vector<Claim> claims;
    claims.reserve(items.size());
    for (std::uint32_t index = 0; index < items.size(); ++index) {
        const PlannedItem& item = items[index];
        if (item.outputs.empty()) {
            claims.push_back({claim_of(record_key(item, setup)), index, 0});
            // An item of this name from another input folder is likely to write the same files.
            claims.push_back({claim_of("/" + setup.tool + "//" + item.name), index, 0});
        }
        for (std::uint32_t output = 0; output < item.outputs.size(); ++output) {
            claims.push_back({claim_of(item.outputs[output]), index, output});
        }
    }
    std::ranges::sort(claims, {}, &Claim::hash);

    std::vector<std::uint64_t> hashes;
    hashes.reserve(claims.size());
    for (auto first = claims.begin(); first != claims.end();) {
        const auto last =
            std::find_if(first, claims.end(), [&](const Claim& next) { return next.hash != first->hash; });
        if (last - first > 1) {
            std::sort(first, last);
            refuse_collision({first, last}, items);
        }
        hashes.push_back(first->hash);
        first = last;
    }
    return hashes;
}

void keep_only(const std::vector<std::string>& names, std::vector<PlannedItem>& items) {
    const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
    const auto is_wanted = [&](std::string_view name) {
        for (std::size_t end = name.size(); end != std::string_view::npos && end > 0; end = name.rfind('/', end - 1)) {
            if (wanted.contains(name.substr(0, end))) return true;
        }
        return false;
    };
    std::erase_if(items, [&](const PlannedItem& item) {
        return !is_wanted(item.name) && std::ranges::none_of(item.inputs, is_wanted);
    });
}

}  // namespace

bool Places::is_input(const fs::path& path) const {
    return is_within(path, input) &&
           std::ranges::none_of(ignored, [&](const fs::path& folder) { return is_within(path, folder); });
}

Places locate(const BatchRequest& request) {
    Places places;
    std::error_code missing;
    if (fs::is_regular_file(request.input, missing)) {
        // A link to a file keeps its own name, which is the one that its output mirrors.
        places.input_folder = real_path(fs::absolute(request.input).parent_path());
        places.input = places.input_folder / request.input.filename();
    } else {
        places.input = places.input_folder = real_path(request.input);
    }
    places.working_folder = real_path(request.working_folder.empty() ? "." : request.working_folder);
    if (request.tool->writes) places.output = real_path(request.output);
    if (is_within(places.output, places.input)) places.ignored.push_back(places.output);
    return places;
}

void check_places(const BatchRequest& request, const Places& places) {
    std::error_code error;
    const fs::file_status input = fs::status(places.input, error);
    if (error) throw UsageError(request.input.string() + ": " + error.message());
    if (!fs::is_directory(input) && !fs::is_regular_file(input)) {
        throw UsageError(request.input.string() + ": the input must be a file or a folder");
    }
    if (!fs::exists(places.output, error)) return;
    if (!fs::is_directory(places.output)) throw UsageError(request.output.string() + ": the output must be a folder");
    if (fs::equivalent(places.input, places.output, error)) {
        throw UsageError("the output folder must differ from the input folder");
    }
}

Setup setup_of(const BatchRequest& request, const Places& places) {
    const Tool& tool = *request.tool;
    Setup setup{tool.info.name, tool.info.version, places.input_folder.lexically_relative(places.output).string()};
    for (Value& value : complete(tool.parameters, request.values)) {
        setup.settings.emplace_back(tool.parameters[setup.settings.size()].name, std::move(value));
    }
    return setup;
}

std::uint64_t claim_of(std::string_view name) { return hash_of(fold_case(name)); }

bool Plan::has_claim(std::string_view name) const { return std::ranges::binary_search(claims, claim_of(name)); }

Plan make_plan(const BatchRequest& request, const std::any& options, const Places& places, const Setup& setup,
               Work& work) {
    std::vector<PlannedItem> failures;
    Plan plan{items_of(*request.tool, options, scan(request, places, failures, work))};
    std::ranges::move(failures, std::back_inserter(plan.items));
    if (!std::ranges::is_sorted(plan.items, {}, &PlannedItem::name)) {
        std::ranges::stable_sort(plan.items, {}, &PlannedItem::name);
    }
    work.check();
    if (request.tool->writes) plan.claims = stake_claims(plan.items, setup);
    if (!request.only.empty()) keep_only(request.only, plan.items);
    return plan;
}

std::string mirror_name(std::string_view input, std::string_view extension) {
    const std::size_t start = input.rfind('/') + 1;
    const std::size_t dot = input.rfind('.');
    const std::string_view stem = dot != std::string_view::npos && dot > start ? input.substr(0, dot) : input;
    std::string name;
    name.reserve(stem.size() + extension.size());
    name.append(stem).append(extension);
    return name;
}

bool is_output_name(std::string_view name) {
    for (;;) {
        const std::string_view part = name.substr(0, name.find('/'));
        if (part.empty() || part == "." || part == ".." || part == ".tickwork") return false;
        if (part.size() == name.size()) return true;
        name.remove_prefix(part.size() + 1);
    }
}

std::string record_key(const PlannedItem& item, const Setup& setup) {
    // No output's name starts with a slash.
    return item.outputs.empty() ? "/" + setup.tool + "/" + setup.source + "//" + item.name : item.outputs.front();
}

}  // namespace tw
