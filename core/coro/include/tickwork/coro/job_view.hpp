#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/coro/detail/node.hpp>

namespace tw {

class AnyJob;

/// A line of an await stack.
struct AwaitPoint {
    std::source_location location;

    [[nodiscard]] std::string function() const;  ///< "cook", without its namespace and parameters.
    [[nodiscard]] std::string place() const;     ///< "cook.cpp:41".
};

/// A stretch of one step that alone took longer than the update's budget, and the await points around it.
struct Overrun {
    Duration duration{};
    AwaitPoint from;
    AwaitPoint to;

    [[nodiscard]] std::string describe() const;  ///< "ran 31 ms between import.cpp:88 and :97".
};

/// A job's outermost progress bar.
struct Progress {
    std::uint64_t done = 0;
    std::uint64_t total = 0;  ///< 0 while it is unknown.
    std::string units;
    double fraction = 0;  ///< From 0 to 1, nested bars included.
};

struct Question {
    std::string text;
    std::vector<std::string> choices;
    std::size_t safe_choice = 0;
};

/// Looks at a job without changing it. Handles are cheap to copy, stay valid after the job and its runner
/// are gone, and belong to the runner's thread. An empty handle reads as a nameless job that is done.
class JobView {
public:
    JobView() = default;
    explicit JobView(detail::Node& node) noexcept : node_(&node) { node.retain(); }
    JobView(const JobView& other) noexcept : node_(other.node_) {
        if (node_ != nullptr) node_->retain();
    }
    JobView(JobView&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    JobView& operator=(JobView other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }
    ~JobView() {
        if (node_ != nullptr) node_->release();
    }

    explicit operator bool() const noexcept { return node_ != nullptr; }
    [[nodiscard]] bool operator==(const JobView& other) const noexcept { return node_ == other.node_; }

    [[nodiscard]] JobId id() const;
    [[nodiscard]] JobId root_id() const;  ///< Its own, unless it is a child in a group.
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::string& status() const;  ///< What it last said it is doing.
    [[nodiscard]] Phase phase() const;
    [[nodiscard]] Priority priority() const;
    [[nodiscard]] JobKind kind() const;

    [[nodiscard]] State state() const;
    /// Done, failed or cancelled.
    [[nodiscard]] bool is_finished() const noexcept { return node_ == nullptr || node_->is_finished(); }
    /// Null unless it failed.
    [[nodiscard]] std::exception_ptr error() const;

    /// Its live children, in start order. Only groups and `finally` make children.
    [[nodiscard]] std::vector<AnyJob> children(std::size_t most = std::numeric_limits<std::size_t>::max()) const;
    [[nodiscard]] std::size_t child_count() const;

    /// A finished job keeps its last bar.
    [[nodiscard]] std::optional<Progress> progress() const;
    /// From its pace so far, not counting time in which it is paused, or it or a child waits for an answer.
    [[nodiscard]] std::optional<Duration> time_left() const;

    /// "a worker", "3 children", `a permit, held by "Bake"`; empty if nothing holds it back.
    [[nodiscard]] std::string waiting_on() const;
    /// What it asks, while it waits for an answer; otherwise null. Valid until the next update.
    [[nodiscard]] const Question* question() const;
    /// Innermost first, without the runner's own frames. For a failed job, the way its exception took.
    [[nodiscard]] std::vector<AwaitPoint> await_stack(std::size_t most = 64) const;

    /// Time spent in its steps and its children's, on the runner's thread.
    [[nodiscard]] Duration busy_time() const;
    /// From its first step until now, or until it finished.
    [[nodiscard]] Duration wall_time() const;
    /// Of its own and its children's.
    [[nodiscard]] Duration longest_step() const;
    /// The worst of its own and its children's.
    [[nodiscard]] std::optional<Overrun> overrun() const;

protected:
    detail::Node* node_ = nullptr;
};

}  // namespace tw
