#pragma once

// What tools and commands do alike with what their authors declare.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/parameter.hpp>

namespace tw {

/// Throws `std::logic_error`, naming `owner`, if the name is taken.
void add_parameter(std::vector<Parameter>& parameters, Parameter added, bool is_reserved, const std::string& owner);

/// With no extensions, every name has one of them.
[[nodiscard]] bool has_extension(std::string_view name, std::span<const std::string> extensions);

/// The last part of the menu path, or else the name.
[[nodiscard]] std::string_view title_of(std::string_view menu, std::string_view name);

}  // namespace tw
