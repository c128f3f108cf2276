#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <tickwork/tool/engine.hpp>

#include "support/temp_folder.hpp"

namespace tw::test {

using Statuses = std::map<std::string, std::string>;

/// An engine on a temporary folder, and a tool, "shout", that adds exclamation marks to text files.
class EngineTest : public testing::Test {
protected:
    explicit EngineTest(std::uint64_t memory = 0);

    /// From "in" to "out".
    [[nodiscard]] BatchRequest request(RunOptions run = {}) const;
    AnyJob start(BatchRequest request);
    /// Runs it to its end, answering any question with "Keep". A failure of the whole batch is thrown.
    const Batch& run(BatchRequest request);
    const Batch& run() { return run(request()); }
    /// Fails the test if that takes half a minute.
    void update_until(const std::function<bool()>& condition);

    [[nodiscard]] static Statuses statuses(const Batch& batch);
    /// The files under a folder and their contents, without the records.
    [[nodiscard]] std::map<std::string, std::string> files_in(const std::string& name) const;

    TempFolder folder;
    /// The tool awaits this after it has read a file and written its output, which has yet to appear.
    std::function<Task<>(Item&)> before_end;
    std::atomic<std::uint64_t> estimate = 0;
    Tool shout;
    std::vector<std::shared_ptr<Batch>> batches;
    std::vector<std::string> notices;
    Registry tools;
    Runner runner;
    Engine engine;
};

}  // namespace tw::test
