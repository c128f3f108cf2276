#pragma once

#include <any>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

#include "run/dependencies.hpp"
#include "run/plan.hpp"

namespace tw {

/// What the items of one batch, or one preview, share while their tool works on them.
struct Site {
    Site(const Tool& its_tool, std::any its_options, Places its_places)
        : tool(its_tool), options(std::move(its_options)), places(std::move(its_places)) {}

    /// A path in `staging` that nothing else has.
    [[nodiscard]] std::filesystem::path free_path() { return staging / std::to_string(++paths_given); }

    const Tool& tool;
    const std::any options;
    const Places places;
    const Folder input{places.input_folder};
    Dependencies dependencies{input};
    std::filesystem::path staging;  ///< Where outputs wait until their item has ended well.
    std::atomic<std::uint64_t> paths_given = 0;
};

}  // namespace tw
