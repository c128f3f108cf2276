#pragma once

#include <algorithm>
#include <stop_token>
#include <utility>

#include <tickwork/base/work.hpp>
#include <tickwork/coro/coro.hpp>

namespace tw {

/// A `Work` that idle workers help with, and whose progress moves a bar of `bar_total` units, if it has one.
class PoolWork final : public Work {
public:
    static constexpr std::uint64_t bar_total = 100;

    PoolWork(std::stop_token stop, const Workers& workers, const Bar* bar = nullptr)
        : Work(std::move(stop)), workers_(workers), bar_(bar) {}

    void progress(double fraction) override {
        if (bar_ != nullptr && fraction >= 0)
            bar_->set_done(static_cast<std::uint64_t>(std::min(fraction, 1.0) * bar_total));
    }
    [[nodiscard]] std::size_t threads() const override { return workers_.size(); }
    void for_range(std::size_t count, const std::function<void(std::size_t)>& body) override {
        workers_.for_range(count, [&](std::size_t index) {
            check();
            body(index);
        });
    }

private:
    const Workers& workers_;
    const Bar* bar_;
};

/// `on_worker` for a function that takes a `Work&`.
template <class F>
[[nodiscard]] auto with_work(const Workers& workers, F function, const Bar* bar = nullptr) {
    return on_worker([&workers, function = std::move(function), bar](std::stop_token stop) mutable {
        PoolWork work(std::move(stop), workers, bar);
        return function(work);
    });
}

}  // namespace tw
