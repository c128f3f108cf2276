#include <tickwork/tool/tool.hpp>

#include <algorithm>
#include <array>

#include <tickwork/tool/request.hpp>

#include "declare/declared.hpp"

namespace tw {
namespace {

/// Besides `run_flags`: the host's flags, and the keys of every recipe step.
constexpr auto reserved_options =
    std::to_array<std::string_view>({"jobs", "watch", "report", "trace", "window", "include", "exclude", "only", "name",
                                     "tool", "input", "output", "help"});

}  // namespace

void Tool::add(Parameter added) {
    const bool is_reserved = std::ranges::count(run_flags, added.name, &RunFlag::name) > 0 ||
                             std::ranges::count(reserved_options, added.name) > 0;
    add_parameter(parameters, std::move(added), is_reserved, info.name);
}

const Parameter* Tool::parameter(std::string_view name) const {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

bool Tool::takes(const std::filesystem::path& file) const { return takes_name(file.filename().string()); }

bool Tool::takes_name(std::string_view name) const { return has_extension(name, info.extensions); }

std::string_view Tool::title() const { return title_of(info.menu, info.name); }

bool Tool::is_reserved(std::string_view name) { return name == "list" || name == "build" || name == "demo"; }

}  // namespace tw
