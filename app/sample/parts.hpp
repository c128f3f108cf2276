#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw::sample {

/// Files that come from one computation, such as a material's maps.
struct Part {
    /// Relative to the project. The first names the part in the Jobs panel.
    std::vector<std::string> files;
    /// Runs on a worker, with a sink for each of `files`.
    std::function<void(std::vector<MemorySink>& sinks, Work& work)> make;
};

using Parts = std::vector<Part>;

void add_materials(Parts& parts);
void add_drawings(Parts& parts);
void add_model(Parts& parts);
void add_sounds(Parts& parts);

[[nodiscard]] Part script();
[[nodiscard]] Part recipe();

}  // namespace tw::sample
