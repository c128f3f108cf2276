#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <tickwork/tool/batch.hpp>

#include "records/turn.hpp"
#include "run/output_folder.hpp"
#include "run/site.hpp"

namespace tw {

/// An item while its tool works on it. Make and destroy it on the runner's thread, where neither touches the disk.
struct Item::Context {
    Context(Site& its_site, const PlannedItem& its_plan, Workers its_workers);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    // For a worker.
    /// Takes the inputs' fingerprints, and gives the tool's estimate of its memory.
    [[nodiscard]] std::uint64_t begin(Work& work);
    /// Takes the fingerprints of the dependencies that the coroutine has named since the last call.
    void read_dependencies(Work& work);
    /// Completes `delivery`, once the tool's coroutine has ended well.
    void seal(Work& work);

    Site& site;
    const PlannedItem& planned;
    Workers workers;
    std::vector<std::filesystem::path> inputs;
    const std::thread::id runner_thread = std::this_thread::get_id();
    std::int64_t started = 0;
    std::stop_token stop;

    std::mutex mutex;  ///< A stage may call the item from several workers.
    ItemResult result;
    Delivery delivery;
    std::vector<std::filesystem::path> unread_dependencies;
    std::vector<ScratchFolder> scratch;
};

}  // namespace tw
