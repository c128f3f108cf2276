#include "watch/watch.hpp"

#include <algorithm>
#include <format>

#include <tickwork/tool/with_work.hpp>

#include "run/build_run.hpp"
#include "run/step_run.hpp"
#include "watch/due_steps.hpp"

namespace tw {
namespace {

/// After this many rounds that each seem to have caused the next, the watch waits for another change.
constexpr int most_chained_rounds = 5;
/// What a round prints reaches a log within this long, in nanoseconds.
constexpr std::int64_t log_delay = 1'000'000'000;

bool is_input_changed(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const InputChanged&) {
        return true;
    } catch (...) {
        return false;
    }
}

class Watcher {
public:
    Watcher(Engine::Shared& engine, BuildRequest request, AnyJob job)
        : engine_(engine),
          build_(std::make_shared<const BuildRequest>(std::move(request))),
          job_(std::move(job)),
          watch_(engine.workers),
          due_(engine.workers, std::make_unique<DueSteps>(watch_)) {}

    Task<> run() {
        if (!build_->recipe.empty()) {
            co_await with_work([&](Work& work) {
                recipe_ = name_of(tidy(std::filesystem::absolute(build_->recipe)));
                watch_.follow(path_of(recipe_), FolderWatch::Depth::itself, work);
            });
        }
        // Later on, a mistake or a missing input is an edit or a checkout in progress. At the start it ends the watch.
        co_await reload();
        for (const std::exception_ptr& error : (co_await run_chosen(build_->chosen, build_->run)).errors) {
            if (!is_input_changed(error)) std::rethrow_exception(error);
        }
        RunOptions later = build_->run;
        later.force = false;
        for (;;) {
            job_.set_status(held_.empty() ? "Watching" : "Held: " + held_);
            const Held<std::vector<Change>> changes = co_await watch_.changes();
            std::vector<StepChoice> chosen;
            Name looping;
            co_await on_worker([&] {
                (*due_)->keep_relevant(*changes);
                looping = find_loop(*changes);
                chosen = (*due_)->choose(*changes);
            });
            if (changes->empty()) continue;
            if (!looping.empty()) {
                hold(looping.text() +
                     " changes in every round, so building would never end. Exclude it, or write it elsewhere.");
                continue;
            }
            try {
                // What changed while it was held has not been built.
                const bool is_all_due = co_await reload() || !held_.empty();
                const bool is_only_recipe = changes->size() == 1 && changes->front().name == recipe_;
                if (!is_all_due && is_only_recipe) continue;
                held_.clear();
                if (is_all_due || !build_->chosen.empty()) chosen = build_->chosen;
                co_await run_chosen(std::move(chosen), later);
            } catch (const std::runtime_error& error) {
                hold(error.what());
            }
        }
    }

private:
    void hold(const std::string& cause) {
        if (std::exchange(held_, cause) == cause || !engine_.options.on_notice) return;
        engine_.options.on_notice(job_, {BuildNotice::Kind::held, cause});
    }

    /// Says whether the steps have changed.
    Task<bool> reload() {
        std::vector<BatchRequest> steps = co_await load_steps(engine_, *build_);
        if (revision_ > 0 && steps == steps_) co_return false;
        steps_ = std::move(steps);
        ++revision_;
        co_await with_work([&](Work& work) { (*due_)->set_steps(steps_, recipe_, work); });
        co_return true;
    }

    Task<RoundResult> run_chosen(std::vector<StepChoice> chosen, RunOptions options) {
        job_.set_status("");
        const auto inspect = [this](Plan& plan) {
            (*due_)->learn(plan);
            foreign_code_end_ = plan.foreign_code_end();
            round_end_ = stamp_time();
        };
        const bool with_readers = build_->chosen.empty() || build_->with_readers;
        Round round{build_, steps_, options, std::move(chosen), with_readers, revision_, due_->get(), inspect};
        RoundResult result = co_await run_round(engine_, std::move(round));
        co_await on_worker([&] { (*due_)->stamp_own_changes(); });
        co_return result;
    }

    /// Names a file if the last rounds have each been started by what the one before did.
    Name find_loop(std::span<const Change> changes) {
        const auto is_from_last_round = [&](const Change& change) {
            const std::int64_t stamped = status_of(change.name).stamp.changed;
            const std::int64_t time = stamped != 0 ? stamped : change.time;
            const bool is_log = change.is_open || change.name.extension() == ".log";
            return time <= (is_log ? round_end_ + log_delay : foreign_code_end_);
        };
        if (changes.empty()) return {};
        if (std::ranges::all_of(changes, is_from_last_round))
            return ++chained_rounds_ >= most_chained_rounds ? changes.front().name : Name();
        // After a hold, one more such round is proof enough.
        if (held_.empty()) chained_rounds_ = 0;
        return {};
    }

    Engine::Shared& engine_;
    std::shared_ptr<const BuildRequest> build_;
    AnyJob job_;
    FolderWatch watch_;
    Held<std::unique_ptr<DueSteps>> due_;
    Name recipe_;
    std::vector<BatchRequest> steps_;
    std::size_t revision_ = 0;
    std::string held_;
    std::int64_t foreign_code_end_ = 0;
    std::int64_t round_end_ = 0;
    int chained_rounds_ = 0;
};

}  // namespace

Task<> watch_build(std::shared_ptr<Engine::Shared> engine, BuildRequest request) {
    Watcher watcher(*engine, std::move(request), co_await this_job());
    co_await watcher.run();
}

}  // namespace tw
