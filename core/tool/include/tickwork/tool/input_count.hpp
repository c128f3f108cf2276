#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/tool/request.hpp>

namespace tw {

struct InputCount {
    std::size_t files = 0;
    std::vector<BatchNote> notes;  ///< Those that the batch would have.
};

/// Counts the files that the request would take if it ran alone now. Its values don't matter, and its output may be
/// empty. It runs none of the tool's code, takes no lock and writes nothing in the request's folders.
/// It blocks, and throws `UsageError` or `FileError` where the batch would.
[[nodiscard]] InputCount count_inputs(const BatchRequest& request, Work& work);

/// One of those files that no override disables: `preferred` if it is among them, or else the first by name.
/// It is empty if there is none. Blocks and throws in the same way.
[[nodiscard]] std::filesystem::path choose_input(const BatchRequest& request, const std::filesystem::path& preferred,
                                                 Work& work);

}  // namespace tw
