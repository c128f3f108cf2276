#include "run/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include <tickwork/tool/files.hpp>

namespace tw {
namespace {

using Parts = std::span<const std::string>;

std::vector<std::string> parts_of(std::string_view path) {
    std::vector<std::string> parts;
    while (!path.empty()) {
        const std::string_view part = path.substr(0, path.find('/'));
        if (!part.empty() && part != ".") parts.push_back(fold_case(part));
        path.remove_prefix(std::min(path.size(), part.size() + 1));
    }
    return parts;
}

std::vector<std::vector<std::string>> compile(const std::vector<std::string>& globs) {
    std::vector<std::vector<std::string>> compiled;
    for (const std::string& glob : globs) {
        if (glob.empty()) continue;
        const bool is_anchored = glob.find('/') < glob.size() - 1;
        compiled.push_back(parts_of(is_anchored ? glob : "**/" + glob));
    }
    return compiled;
}

bool matches(Parts glob, Parts name) {
    if (glob.empty()) return true;
    if (name.empty()) return false;
    if (glob[0] == "**") return matches(glob.subspan(1), name) || matches(glob, name.subspan(1));
    const bool is_same = glob[0] == name[0] || ::fnmatch(glob[0].c_str(), name[0].c_str(), 0) == 0;
    return is_same && matches(glob.subspan(1), name.subspan(1));
}

bool any_matches(const std::vector<std::vector<std::string>>& globs, std::string_view name) {
    if (globs.empty()) return false;
    const std::vector<std::string> parts = parts_of(name);
    return std::ranges::any_of(globs, [&](const auto& glob) { return matches(glob, parts); });
}

}  // namespace

Selection::Selection(const BatchRequest& request)
    : tool_(*request.tool), include_(compile(request.include)), exclude_(compile(request.exclude)) {}

bool Selection::takes(std::string_view name) const {
    return tool_.takes_name(name) && (include_.empty() || any_matches(include_, name)) && !excludes(name);
}

bool Selection::excludes(std::string_view name) const { return any_matches(exclude_, name); }

std::string glob_for(std::string_view name) {
    std::string glob = "/";
    for (const char letter : name) {
        if (std::string_view("*?[\\").find(letter) != std::string_view::npos) glob += '\\';
        glob += letter;
    }
    return glob;
}

}  // namespace tw
