#pragma once

// Makes a listing's declarations into tools and commands like any others.

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/tool.hpp>

#include "listing.hpp"

namespace tw::script {

/// These two throw `std::logic_error` for an option whose name is taken.
[[nodiscard]] Tool make_tool(const Declared& declared, const Listing& listing, const std::shared_ptr<Pool>& pool,
                             const std::filesystem::path& project);
[[nodiscard]] Command make_command(const Declared& declared, const Listing& listing, const std::shared_ptr<Pool>& pool);

/// The values that a call ends with.
[[nodiscard]] Message packed_values(const std::vector<Parameter>& parameters, const Values& given);
/// For a tool's or a command's info.
[[nodiscard]] ScriptOrigin origin_of(const Listing& listing, const std::filesystem::path& project);

}  // namespace tw::script
