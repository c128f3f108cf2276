#include <tickwork/tool/tool.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/request.hpp>

namespace tw {
namespace {

/// Besides `run_flags`: the host's flags, and the keys of every recipe step.
constexpr auto reserved_options =
    std::to_array<std::string_view>({"jobs", "watch", "report", "trace", "window", "include", "exclude", "only", "name",
                                     "tool", "input", "output", "help"});
constexpr auto reserved_commands = std::to_array<std::string_view>({"list", "build", "demo"});

}  // namespace

void Tool::add(Parameter added) {
    const bool is_run_flag = std::ranges::count(run_flags, added.name, &RunFlag::name) > 0;
    if (is_run_flag || parameter(added.name) != nullptr || std::ranges::count(reserved_options, added.name) > 0) {
        throw std::logic_error(info.name + ": the option name '" + added.name + "' is taken");
    }
    if (added.fallback == Value(true)) {
        throw std::logic_error(info.name + ": the flag '" + added.name + "' must start false: name it no-" +
                               added.name);
    }
    parameters.push_back(std::move(added));
}

const Parameter* Tool::parameter(std::string_view name) const {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

bool Tool::takes(const std::filesystem::path& file) const { return takes_name(file.filename().string()); }

bool Tool::takes_name(std::string_view name) const {
    return info.extensions.empty() || std::ranges::any_of(info.extensions, [&](const std::string& extension) {
               return name.size() > extension.size() &&
                      equals_lower(name.substr(name.size() - extension.size()), extension);
           });
}

std::string_view Tool::title() const {
    if (info.menu.empty()) return info.name;
    return std::string_view(info.menu).substr(info.menu.rfind('/') + 1);
}

std::vector<Value> complete(std::span<const Parameter> parameters, const Values& given) {
    std::vector<std::string> names;
    std::vector<Value> values;
    for (const Parameter& parameter : parameters) {
        const auto found = given.find(parameter.name);
        names.push_back(parameter.name);
        values.push_back(found == given.end() ? parameter.fallback : parameter.accept(found->second));
    }
    for (const auto& [name, value] : given) {
        if (std::ranges::count(names, name) == 0) throw UsageError(unknown_name("option", name, names));
    }
    return values;
}

void Registry::add(Tool tool) {
    if (find(tool.info.name) != nullptr || std::ranges::count(reserved_commands, tool.info.name) > 0) {
        throw std::logic_error("the tool name '" + tool.info.name + "' is taken");
    }
    tools_.push_back(std::make_shared<Tool>(std::move(tool)));
}

void Registry::remove(std::string_view name) {
    std::erase_if(tools_, [&](const auto& tool) { return tool->info.name == name; });
}

const Tool* Registry::find(std::string_view name) const {
    const auto found = std::ranges::find_if(tools_, [&](const auto& tool) { return tool->info.name == name; });
    return found == tools_.end() ? nullptr : found->get();
}

std::vector<std::string> Registry::names() const {
    std::vector<std::string> names;
    names.reserve(tools_.size());
    for (const Tool& tool : tools()) names.push_back(tool.info.name);
    return names;
}

}  // namespace tw
