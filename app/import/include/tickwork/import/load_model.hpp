#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/model.hpp>
#include <tickwork/coro/coro.hpp>
#include <tickwork/tool/item.hpp>

// These read a model in any format. FBX and OBJ go through `tickwork-import`, a child process that stands beside the
// running program, so that a crash in it is a `FileError` and a cancel is prompt.

namespace tw {

/// The versions of the libraries that read a model, for `ToolInfo::libraries`.
[[nodiscard]] std::string importer_libraries();

/// A guess at the peak memory of loading and rewriting a model, from the sizes of its files and of what its
/// compressed data decodes to.
[[nodiscard]] std::uint64_t model_memory(const std::filesystem::path& file);

/// The child processes of the items that share it: no more run at once than there are workers.
/// It belongs to one runner's thread.
struct Importers {
    std::optional<Semaphore> slots;  ///< Made by the first item, which knows the runner.
};

/// Reads an item's input in stages of that item, which comes to depend on each file that the model names.
/// Those files may be in the input folder, and in `other_folders`, which are relative to it.
Task<Held<Model>> load_model(Item& item, Importers& importers, std::vector<std::string> other_folders);

/// Reads a model outside any batch.
Task<Held<Model>> load_model(Workers workers, std::filesystem::path file, FileSearch search);

}  // namespace tw
