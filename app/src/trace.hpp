#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <string_view>

#include <tickwork/coro/observer.hpp>

namespace tw {

/// Records what a runner and its host do, as Chrome trace-event JSON.
/// Copying is cheap whatever its length, so hand a copy to the worker that writes it.
class Trace final : public Observer {
public:
    enum class Kind : std::uint8_t { frame, update, step, work };

    /// Of each kind it keeps about the latest `most` spans.
    explicit Trace(std::size_t most = 500'000) : most_(most) {}
    Trace(const Trace& other);
    Trace(Trace&&) = default;
    Trace& operator=(Trace&&) = default;
    ~Trace() override = default;

    /// A drawn frame, from the poll to the end of the swap.
    void frame(TimeSpan span) { add(Kind::frame, span, "frame"); }
    /// `worker` matters only for `Kind::work`; the other kinds are on the runner's thread.
    void add(Kind kind, TimeSpan span, std::string_view name, std::string_view status = {}, std::size_t worker = 0);

    void on_update(TimeSpan span) override { add(Kind::update, span, "update"); }
    void on_step(const AnyJob& job, TimeSpan span) override { add(Kind::step, span, job.name(), job.status()); }
    void on_work(const AnyJob& job, std::size_t worker, TimeSpan span) override {
        add(Kind::work, span, job.name(), job.status(), worker);
    }

    /// Writes the file whole. It blocks, and throws `FileError`.
    void write(const std::filesystem::path& file) const;

private:
    struct Page;

    std::size_t most_;
    std::uint64_t dropped_ = 0;
    std::array<std::deque<std::shared_ptr<Page>>, 4> pages_;  ///< By kind. Copies share all but each kind's last.
};

}  // namespace tw
