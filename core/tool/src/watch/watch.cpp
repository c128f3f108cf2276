#include "watch/watch.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>
#include <set>

#include <tickwork/tool/with_work.hpp>

#include "run/build_run.hpp"
#include "run/step_run.hpp"
#include "watch/due_steps.hpp"

namespace tw {
namespace {

/// After this many rounds that each seem to have caused the next, the watch waits for another change. Files that have
/// nothing in common are more likely a slow copy than a loop, so those take many more.
constexpr int most_related_rounds = 5;
constexpr int most_chained_rounds = 40;
/// What a round prints reaches a log within this long, in nanoseconds.
constexpr std::int64_t log_delay = 1'000'000'000;

/// Whether it is the same file, or named after it, as a backup is.
bool is_named_after(const Name& name, const Name& earlier) {
    const std::string stem = Name(earlier.leaf()).with_extension("").text();
    const std::string_view leaf = name.leaf();
    return leaf.starts_with(stem) &&
           (leaf.size() == stem.size() || std::isalnum(static_cast<unsigned char>(leaf[stem.size()])) == 0);
}

/// The current folder may be replaced, so a watch holds on to the paths instead.
BuildRequest with_full_paths(BuildRequest request) {
    if (!request.recipe.empty()) request.recipe = tidy(std::filesystem::absolute(request.recipe));
    for (BatchRequest& step : request.steps) {
        step.working_folder = tidy(std::filesystem::absolute(step.working_folder / "."));
        for (std::filesystem::path* path : {&step.input, &step.output}) {
            if (!path->empty()) *path = std::filesystem::absolute(*path);
        }
    }
    return request;
}

class Watcher {
public:
    Watcher(Engine::Shared& engine, BuildRequest request, AnyJob job)
        : engine_(engine),
          build_(std::make_shared<const BuildRequest>(with_full_paths(std::move(request)))),
          job_(std::move(job)),
          watch_(engine.workers),
          due_(engine.workers, std::make_unique<DueSteps>(watch_)) {}

    Task<> run() {
        if (!build_->recipe.empty()) {
            co_await with_work([&](Work& work) {
                recipe_ = name_of(build_->recipe);
                watch_.follow(path_of(recipe_), FolderWatch::Depth::itself, work);
            });
        }
        // Later on, a mistake or a missing input is an edit or a checkout in progress. At the start it ends the watch.
        co_await reload();
        for (const std::exception_ptr& error : (co_await run_chosen(build_->chosen, build_->run)).errors) {
            if (!is_a<InputChanged>(error)) std::rethrow_exception(error);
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
        BuildSteps steps = co_await load_steps(engine_, *build_);
        if (revision_ > 0 && steps == steps_) co_return false;
        steps_ = std::move(steps);
        ++revision_;
        co_await with_work([&](Work& work) { (*due_)->set_steps(steps_.enabled, recipe_, work); });
        co_return true;
    }

    Task<RoundResult> run_chosen(std::vector<StepChoice> chosen, RunOptions options) {
        job_.set_status("");
        const auto inspect = [this](Plan& plan) {
            (*due_)->learn(plan);
            foreign_code_end_ = plan.foreign_code_end();
            round_end_ = stamp_time();
        };
        // A step that was cut short has items left, which no change would bring up.
        for (const std::string& title : unfinished_) {
            if (chosen.empty() || !build_->chosen.empty()) break;
            std::erase_if(chosen, [&](const StepChoice& choice) { return choice.title == title; });
            chosen.push_back({title});
        }
        const bool with_readers = build_->chosen.empty() || build_->with_readers;
        Round round{build_, steps_, options, std::move(chosen), with_readers, revision_, due_->get(), inspect};
        RoundResult result = co_await run_round(engine_, std::move(round));
        co_await on_worker([&] { (*due_)->stamp_own_changes(); });
        unfinished_.clear();
        for (const auto& batch : result.batches) {
            if (batch->state() != State::done) unfinished_.insert(batch->request().title());
        }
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
        constexpr std::size_t most_compared = 64;
        const auto is_related = [&](const Change& change) {
            return std::ranges::any_of(last_changed_,
                                       [&](const Name& earlier) { return is_named_after(change.name, earlier); });
        };
        const bool is_chained = std::ranges::all_of(changes, is_from_last_round);
        const auto related = std::ranges::find_if(changes, is_related);
        chained_rounds_ = is_chained ? chained_rounds_ + 1 : 0;
        // After a hold, one more such round is proof enough.
        if (is_chained || held_.empty())
            related_rounds_ = is_chained && related != changes.end() ? related_rounds_ + 1 : 0;
        if (is_chained || held_.empty()) last_changed_.clear();
        for (const Change& change : changes | std::views::take(most_compared)) last_changed_.push_back(change.name);
        if (is_chained && related_rounds_ >= most_related_rounds) return related->name;
        return chained_rounds_ >= most_chained_rounds ? changes.front().name : Name();
    }

    Engine::Shared& engine_;
    std::shared_ptr<const BuildRequest> build_;
    AnyJob job_;
    FolderWatch watch_;
    Held<std::unique_ptr<DueSteps>> due_;
    Name recipe_;
    BuildSteps steps_;
    std::size_t revision_ = 0;
    std::string held_;
    std::int64_t foreign_code_end_ = 0;
    std::int64_t round_end_ = 0;
    std::set<std::string> unfinished_;
    std::vector<Name> last_changed_;
    int chained_rounds_ = 0;
    int related_rounds_ = 0;
};

}  // namespace

Task<> watch_build(std::shared_ptr<Engine::Shared> engine, BuildRequest request) {
    Watcher watcher(*engine, std::move(request), co_await this_job());
    co_await watcher.run();
}

}  // namespace tw
