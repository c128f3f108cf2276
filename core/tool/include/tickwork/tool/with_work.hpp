#pragma once

#include <algorithm>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <tickwork/base/work.hpp>
#include <tickwork/coro/coro.hpp>
#include <tickwork/platform/crash.hpp>

namespace tw {
namespace detail {

class PoolWork final : public Work {
public:
    PoolWork(std::stop_token stop, const Workers& workers, const Bar* percent)
        : Work(std::move(stop)), workers_(workers), percent_(percent) {}

    void progress(double fraction) override {
        if (percent_ == nullptr || !(fraction >= 0)) return;
        percent_->set_done(static_cast<std::uint64_t>(std::min(fraction, 1.0) * 100));
    }
    [[nodiscard]] std::size_t threads() const override { return workers_.size(); }
    void for_range(std::size_t count, const std::function<void(std::size_t)>& body) override {
        workers_.for_range(count, [&, doing = CrashNote::current()](std::size_t index) {
            const CrashNote note(doing);
            check();
            body(index);
        });
    }

private:
    const Workers& workers_;
    const Bar* percent_;
};

}  // namespace detail

/// `on_worker` for a function that takes a `Work&`: a cancel stops it, and idle workers help with its `for_range`.
/// Its progress moves `percent`, a bar of 100 units.
template <class F>
Task<std::invoke_result_t<F&, Work&>> with_work(F function, const Bar* percent = nullptr) {
    const AnyJob job = co_await this_job();
    const Workers& workers = job.runner().workers();
    co_return co_await on_worker([&](std::stop_token stop) {
        detail::PoolWork work(std::move(stop), workers, percent);
        return function(work);
    });
}

}  // namespace tw
