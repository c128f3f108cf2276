#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <tickwork/coro/detail/drop_check.hpp>
#include <tickwork/coro/task.hpp>

namespace tw {
namespace detail {

struct Meter {
    static constexpr std::uint64_t no_part = ~std::uint64_t{0};

    std::atomic<std::uint64_t> done = 0;
    std::atomic<std::uint64_t> total = 0;
    std::atomic<std::uint64_t> part = no_part;
    std::atomic<bool> open = true;
    std::string units;
    const Node* job = nullptr;  ///< Null once the job is deleted, which a stream can outlive.
    TimePoint opened;           ///< On the job's clock of working time.
};

}  // namespace detail

/// A job's progress bar, shown for as long as this object lives. Any thread may advance it.
///
/// Bars nest. One that an awaited task opens fills the next unit of this one, and each child of a group fills one
/// unit. `part` gives them another weight.
class [[nodiscard("keep the bar, or it closes at once: auto bar = co_await tw::progress(total);")]] Bar {
public:
    /// Stands for `weight` units of its bar, and advances the bar by them when its scope ends well.
    /// It is a local of the bar's own job.
    class [[nodiscard]] Part {
    public:
        Part(std::shared_ptr<detail::Meter> meter, std::uint64_t weight);
        Part(const Part&) = delete;
        Part& operator=(const Part&) = delete;
        ~Part();

    private:
        std::shared_ptr<detail::Meter> meter_;
        std::uint64_t weight_;
    };

    explicit Bar(std::shared_ptr<detail::Meter> meter) : meter_(std::move(meter)) {}
    Bar(Bar&&) noexcept = default;
    ~Bar() {
        if (meter_) meter_->open = false;
    }

    void advance(std::uint64_t units = 1) const { meter_->done.fetch_add(units, std::memory_order_relaxed); }
    void set_done(std::uint64_t done) const { meter_->done.store(done, std::memory_order_relaxed); }
    void set_total(std::uint64_t total) const { meter_->total.store(total, std::memory_order_relaxed); }

    /// While the result lives, nested bars and groups together fill the next `weight` units. 0 leaves them out.
    [[nodiscard]] Part part(std::uint64_t weight) const { return {meter_, weight}; }

private:
    std::shared_ptr<detail::Meter> meter_;
};

namespace detail {

class OpenBar {
public:
    explicit OpenBar(std::shared_ptr<Meter> meter) : meter_(std::move(meter)) {}
    OpenBar(OpenBar&&) = default;
    ~OpenBar();

    bool suspend(Node& job);
    Bar resume() { return Bar(meter_); }

private:
    std::shared_ptr<Meter> meter_;
    DropCheck check_;
};

}  // namespace detail

/// `co_await progress(480, "files")` opens a `Bar`, without suspending. A total of 0 means that it is unknown.
[[nodiscard]] detail::OpenBar progress(std::uint64_t total, std::string units = {});

}  // namespace tw
