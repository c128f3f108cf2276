#pragma once

#include <optional>
#include <string>

#include <tickwork/tool/input_count.hpp>

#include "model/job_control.hpp"

namespace tw::ui {

/// Keeps count of the files that a form's request would take, on a worker.
class InputCounter {
public:
    struct Result {
        InputCount count;
        bool is_missing = false;  ///< The input doesn't exist.
        std::string error;        ///< Why else there is no count.
    };

    explicit InputCounter(JobControl& jobs) : jobs_(jobs) {}
    InputCounter(const InputCounter&) = delete;
    InputCounter& operator=(const InputCounter&) = delete;
    ~InputCounter() { stop(); }

    /// Counts anew if the request takes other files than the last one did, or a job has ended. Call it in each frame.
    void follow(const BatchRequest& request);
    /// For when the disk may have changed. The result stands until there is a new one.
    void refresh() { is_stale_ = true; }
    void stop();

    /// Empty until the request's first count is done.
    [[nodiscard]] const std::optional<Result>& result() const { return result_; }
    [[nodiscard]] bool is_missing(const std::filesystem::path& input) const {
        return !input.empty() && input == missing_;
    }

private:
    void start(Duration pause);
    Task<> count(BatchRequest request, Duration pause);

    JobControl& jobs_;
    BatchRequest counted_;
    std::size_t jobs_ended_ = 0;
    bool is_stale_ = false;
    std::optional<Result> result_;
    std::filesystem::path missing_;
    AnyJob job_;
};

}  // namespace tw::ui
