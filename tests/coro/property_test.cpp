// Runs random programs against the model: once undisturbed, then once with a cancel at each point on the way.

#include <cstdlib>
#include <format>
#include <random>

#include "fixture.hpp"
#include "model.hpp"

namespace tw::test {
namespace {

using Blocker = Model::Blocker;
using Rule = Model::Rule;

enum class Action {
    frame,
    sleep,
    work,
    slice,
    join,
    fail,
    cancel,
    pause,
    resume,
    send,
    receive,
    close,
    // These have parts.
    start,
    nest,
    attempt,
    stream,
    finally,
    group,
    hold,
    count
};

struct Instruction;
using Program = std::vector<Instruction>;

struct Instruction {
    Action action;
    unsigned number;  ///< Picks a job, a time or a rule.
    std::vector<Program> parts;
};

/// A clean-up takes no permits, since nothing could free one that waited for its own job's.
Program random_program(std::mt19937& random, int depth, bool in_clean_up = false) {
    constexpr std::array favoured{Action::group, Action::finally, Action::hold, Action::send, Action::receive};
    Program program(1 + random() % 4);
    for (Instruction& instruction : program) {
        const auto actions = static_cast<unsigned>(depth > 0 ? Action::count : Action::start);
        Action& action = instruction.action = static_cast<Action>(random() % actions);
        if (depth > 0 && random() % 2 == 0) action = favoured[random() % favoured.size()];
        if (in_clean_up && action == Action::hold) action = Action::nest;
        instruction.number = random() % 1000;
        if (action < Action::start) continue;
        const int parts = action == Action::group ? 3 : action == Action::finally ? 2 : 1;
        for (int part = 0; part < parts; ++part) {
            const bool cleans_up = in_clean_up || (action == Action::finally && part == 1);
            instruction.parts.push_back(random_program(random, depth - 1, cleans_up));
        }
    }
    return program;
}

class Machine {
public:
    Machine(bool ample_budget, int cancel_point)
        : budget_(ample_budget ? Duration(1h) : 300us), cancel_point_(cancel_point), model_(time_, ample_budget) {
        runner_.add_observer(model_);
    }

    /// Returns how many points it passed at which a cancel could have come.
    int run(const std::vector<Program>& programs) {
        for (const Program& program : programs) start(program, program.front().number);
        for (int round = 0; runner_.has_work() && !testing::Test::HasFailure(); ++round) {
            if (round % 4 == 3) {
                for (const auto& [id, job] : model_.jobs()) set_paused(id, false);
            }
            model_.begin_update();
            const UpdateResult result = runner_.update(budget_);
            model_.end_update();
            if (result.next == NextUpdate::when_woken) expect_a_reason_to_wait(result);
            if (round == 0 || result.next != NextUpdate::when_woken) pass_point(1);
            time_ += 1ms;
        }
        runner_.remove_observer(model_);
        if (!testing::Test::HasFailure()) expect_nothing_lost();
        return points_;
    }

private:
    void expect_a_reason_to_wait(const UpdateResult& result) {
        bool on_worker = false;
        bool paused = false;
        for (const auto& [id, job] : model_.jobs()) {
            on_worker = on_worker || (!job.finished && job.handle.waiting_on().ends_with("worker"));
            paused = paused || (!job.finished && job.paused);
        }
        EXPECT_TRUE(!result.has_work || on_worker || paused || end_deadlock()) << "jobs wait for ever";
        if (on_worker) runner_.sleep(result);
    }

    /// A program may wait for a value that nobody sends, or for a permit that it holds.
    bool end_deadlock() {
        for (const auto& [id, job] : model_.jobs()) {
            if (job.finished || job.cancelled) continue;
            if (job.block.on == Blocker::permit) {
                cancel(id);
                return true;
            }
            if ((job.block.on == Blocker::room || job.block.on == Blocker::value) && !model_.is_closed()) {
                close();
                return true;
            }
        }
        return false;
    }

    void expect_nothing_lost() {
        EXPECT_THAT(clean_up_runs_, testing::Each(1));
        close();
        const AnyJob last = runner_.start("Take what is left", [this]() -> Task<> {
            const Permit all = co_await semaphore_.acquire(Model::permits);
            while (const auto value = co_await channel_.receive()) model_.received(value);
            model_.received(std::nullopt);
        });
        runner_.update(1h);
        EXPECT_EQ(last.state(), State::done);
    }

    void close() {
        model_.close();
        channel_.close();
    }

    JobId pick(unsigned number) { return 1 + number % model_.jobs().size(); }

    void cancel(JobId job) {
        if (!model_.jobs().at(job).handle.is_finished()) model_.cancel(job);
        model_.jobs().at(job).handle.cancel();
    }

    void set_paused(JobId job, bool paused) {
        model_.set_paused(job, paused);
        const AnyJob& handle = model_.jobs().at(job).handle;
        paused ? handle.pause() : handle.resume();
    }

    /// In turn, the cancel strikes the job at hand, its root, and any job.
    void pass_point(JobId job) {
        if (points_++ != cancel_point_) return;
        const std::array victims{job, model_.jobs().at(job).handle.root_id(), pick(cancel_point_)};
        cancel(victims[cancel_point_ % victims.size()]);
    }

    void start(const Program& program, unsigned number) {
        runner_.start({.phase = number % 4 == 0 ? Phase::resources : Phase::logic}, body(program));
    }

    Task<> body(const Program& program) {
        const JobId job = (co_await this_job()).id();
        model_.resumed(job);
        model_.jobs().at(job).body_outcome = State::failed;
        co_await interpret(job, program);
        model_.jobs().at(job).body_outcome = State::done;
    }

    Task<> interpret(JobId job, const Program& program) {
        ++model_.jobs().at(job).live_locals;
        const OnExit local{[&] {
            --model_.jobs().at(job).live_locals;
            pass_point(job);
        }};
        for (const Instruction& instruction : program) {
            pass_point(job);
            co_await execute(job, instruction);
        }
    }

    template <class Wait>
    Task<> wait_as(JobId job, Model::Block block, Wait wait) {
        model_.block(job, block);
        co_await wait;
        model_.resumed(job);
    }

    Task<> execute(JobId job, const Instruction& instruction) {
        const unsigned number = instruction.number;
        const Duration duration = 1ms * (number % 3);
        switch (instruction.action) {
            case Action::frame:
                co_return co_await wait_as(job, {.on = Blocker::frame}, next_frame());
            case Action::sleep:
                co_return co_await wait_as(job, {.on = Blocker::delay, .until = time_ + duration}, delay(duration));
            case Action::slice:
                time_ += 200us;
                co_return co_await wait_as(job, {.on = Blocker::slice}, slice());
            case Action::work:
                co_return co_await work(job);
            case Action::join:
                co_return co_await join(job, pick(number));
            case Action::fail:
                throw std::runtime_error("on purpose");
            case Action::cancel:
                co_return cancel(pick(number));
            case Action::pause:
            case Action::resume:
                co_return set_paused(pick(number), instruction.action == Action::pause);
            case Action::send:
                co_return co_await send(job);
            case Action::receive:
                co_return co_await receive(job);
            case Action::close:
                if (number % 3 == 0) close();
                co_return;
            case Action::hold:
                co_return co_await hold(job, 1 + number % Model::permits, instruction.parts[0]);
            case Action::stream:
                co_return co_await read(count_to_two(job, instruction.parts[0]), 1 + number % 3);
            case Action::finally:
                co_return co_await guard(job, instruction.parts[0], instruction.parts[1]);
            case Action::start:
                co_return start(instruction.parts[0], number);
            case Action::nest:
                co_return co_await interpret(job, instruction.parts[0]);
            case Action::attempt:
                co_return co_await attempt(interpret(job, instruction.parts[0]));
            default:
                co_return co_await group(job, static_cast<Rule>(number % 4), duration, instruction.parts);
        }
    }

    /// Gives whether the task threw.
    static Task<bool> throws(Task<> task) {
        try {
            co_await task;
        } catch (const std::runtime_error&) {
            co_return true;
        }
        co_return false;
    }

    static Task<> attempt(Task<> task) { co_await throws(std::move(task)); }

    Task<> send(JobId job) {
        const int value = ++last_value_;
        model_.block(job, {.on = Blocker::room});
        const bool threw = co_await throws(detail::as_task(channel_.send(value)));
        model_.resumed(job);
        EXPECT_EQ(threw, model_.is_closed());
        if (!threw) model_.sent(value);
    }

    Task<> receive(JobId job) {
        model_.block(job, {.on = Blocker::value});
        const std::optional<int> value = co_await channel_.receive();
        model_.resumed(job);
        model_.received(value);
    }

    Task<> hold(JobId job, std::size_t count, const Program& program) {
        model_.block(job, {.on = Blocker::permit, .permits = count});
        const Permit permit = co_await semaphore_.acquire(count);
        model_.resumed(job);
        model_.took(count);
        const OnExit held{[&] { model_.gave_back(count); }};
        co_await interpret(job, program);
    }

    Stream<unsigned> count_to_two(JobId job, const Program& program) {
        ++model_.jobs().at(job).live_locals;
        const OnExit local{[&] { --model_.jobs().at(job).live_locals; }};
        co_yield 1;
        co_await interpret(job, program);
        pass_point(job);
        co_yield 2;
    }

    static Task<> read(Stream<unsigned> stream, unsigned count) {
        for (unsigned expected = 1; expected <= count; ++expected) {
            const std::optional<unsigned> value = co_await stream.next();
            EXPECT_EQ(value, expected <= 2 ? std::optional(expected) : std::nullopt);
        }
    }

    Task<> guard(JobId job, const Program& program, const Program& clean_up) {
        const int locals = model_.jobs().at(job).live_locals;
        const std::size_t index = clean_up_runs_.size();
        clean_up_runs_.push_back(0);
        const OnExit local{[&] { EXPECT_EQ(clean_up_runs_[index], 1) << "its caller went first"; }};
        pass_point(job);
        try {
            co_await finally(interpret(job, program), [&]() -> Task<> {
                ++clean_up_runs_[index];
                EXPECT_EQ(model_.jobs().at(job).live_locals, locals) << "the body's frames are still there";
                co_await body(clean_up);
            });
        } catch (const std::runtime_error&) {
            model_.resumed(job);
            throw;
        }
        model_.resumed(job);
    }

    Task<> work(JobId job) {
        // The sanitizers catch it if these die, or are read, while the worker has them.
        std::vector<int> local(8);
        const auto call = [&](const std::stop_token& stop) {
            std::this_thread::yield();
            local.back() = 1;
            return std::vector<bool>(9, stop.stop_requested());
        };
        co_await wait_as(job, {.on = Blocker::worker}, on_worker(call));
        EXPECT_EQ(local.back(), 1);
    }

    Task<> join(JobId job, JobId target) {
        const AnyJob handle = model_.jobs().at(target).handle;
        if (model_.would_deadlock(job, target)) {
            EXPECT_THROW(co_await handle, JoinCycle);
            co_return;
        }
        model_.block(job, {.on = Blocker::join, .target = target});
        const bool threw = co_await throws(detail::as_task(handle));
        model_.resumed(job);
        EXPECT_EQ(threw, handle.state() != State::done);
    }

    Task<> await_group(Rule rule, Duration limit, const std::vector<Program>& parts) {
        if (rule == Rule::each) co_await for_each(parts, 2, [this](const Program& part) { return body(part); });
        if (rule == Rule::all) co_await when_all(body(parts[0]), body(parts[1]), body(parts[2]));
        if (rule == Rule::any) co_await when_any(body(parts[0]), body(parts[1]), body(parts[2]));
        if (rule == Rule::timeout) co_await with_timeout(body(parts[0]), limit);
    }

    Task<> group(JobId job, Rule rule, Duration limit, const std::vector<Program>& parts) {
        const std::size_t items = rule == Rule::each ? parts.size() : 0;
        model_.block(job, {.on = Blocker::group, .until = time_ + limit, .rule = rule, .limit = 2, .unstarted = items});
        const bool threw = co_await throws(await_group(rule, limit, parts));
        const State unless_decided = rule == Rule::any ? State::failed : State::done;
        EXPECT_EQ(threw, model_.jobs().at(job).group_outcome.value_or(unless_decided) == State::failed);
        model_.resumed(job);
    }

    TimePoint time_{1h};
    Duration budget_;
    int cancel_point_;
    int points_ = 0;
    Model model_;
    Semaphore semaphore_{Model::permits};
    Channel<int> channel_{Model::capacity};
    int last_value_ = 0;
    std::vector<int> clean_up_runs_;
    Runner runner_{{.workers = 2,
                    .report_failure = [](const JobView&) {},
                    .clock = [this] { return time_; },
                    .warn = [](JobId, const std::string&) {}}};
};

TEST(RandomPrograms, KeepTheContractWhereverACancelFalls) {
    const char* const asked = std::getenv("TICKWORK_SEEDS");
    const unsigned long seeds = asked != nullptr ? std::stoul(asked) : 40;
    for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
        std::mt19937 random(seed);
        std::vector<Program> programs(3);
        for (Program& program : programs) program = random_program(random, 2);
        const bool ample_budget = seed % 3 != 0;
        for (int point = -1, points = 0; point < points && !HasFailure(); ++point) {
            SCOPED_TRACE(std::format("seed {}, cancel at point {}", seed, point));
            points = std::max(points, Machine(ample_budget, point).run(programs));
        }
    }
}

}  // namespace
}  // namespace tw::test
