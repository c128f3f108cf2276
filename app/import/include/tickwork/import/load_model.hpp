#pragma once

#include <filesystem>

#include <tickwork/assets/model.hpp>
#include <tickwork/coro/coro.hpp>
#include <tickwork/tool/item.hpp>

// These read a model in any format. FBX and OBJ go through `tickwork-import`, a child process that stands beside the
// running program, so that a crash in Assimp is a `FileError` and a cancel is prompt.

namespace tw {

/// Reads an item's input in stages of that item, which comes to depend on each file that the model names.
Task<Held<Model>> load_model(Item& item, FileSearch search);

/// Reads a model outside any batch. Of the files that it names, only those under `folder` are opened.
Task<ModelFacts> load_model_facts(std::filesystem::path file, std::filesystem::path folder);

}  // namespace tw
