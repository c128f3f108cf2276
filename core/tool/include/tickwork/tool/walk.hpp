#pragma once

#include <array>
#include <functional>
#include <string_view>

#include <tickwork/platform/files.hpp>

namespace tw {

/// What Unity and Godot add to an asset's name, for the side file in which they keep its id and settings.
inline constexpr std::array<std::string_view, 3> side_extensions{".meta", ".import", ".uid"};
[[nodiscard]] bool is_side_file(std::string_view name);

/// Whether a scan passes over a file or folder of this name: hidden ones, side files, and what systems and editors
/// leave behind.
[[nodiscard]] bool is_passed_over(std::string_view name);
/// The same for an entry that is known to be a folder or not. A folder is never a side file.
[[nodiscard]] bool is_entry_passed_over(std::string_view name, bool is_folder);

/// What to do on a walk. Each `name` is from the root, and each `real` a full name without links. Any may be left out.
struct Walk {
    /// Says whether to go in. The root comes first, with the empty name.
    std::function<bool(const Name& name, const Name& real)> on_folder;
    /// Says whether to go on with the walk.
    std::function<bool(Name name)> on_file;
    /// Comes just before the call for what the link leads to. For a broken one, `kind` is `absent` or `unreachable`.
    std::function<void(const Name& name, const Name& real, FileKind kind)> on_link;
    std::function<void(const Name& name, const FileError& error)> on_unreadable;
    /// Says whether to visit an entry of this name although it `is_passed_over`.
    std::function<bool(std::string_view leaf)> also;
};

/// Visits the folders and regular files under `root`, in no order, except those that `is_passed_over`.
/// It follows links, but not one that leads back to where it is. It blocks.
/// Throws `FileError` if links lead to the same folders by so many ways that the walk would hardly end.
void walk(const std::filesystem::path& root, const Walk& visitor, const Work& work);

}  // namespace tw
