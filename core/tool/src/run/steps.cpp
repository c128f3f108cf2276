#include "run/steps.hpp"

#include <algorithm>

#include <tickwork/tool/files.hpp>

namespace tw {
namespace {

/// Notes whether `reader` reads what the step at `index` writes.
void link(Step& reader, const Step& writer, std::size_t index) {
    const Places& ours = reader.places;
    const Places& theirs = writer.places;
    if (is_within(ours.input, theirs.output)) {
        // Steps that each work inside one output folder go in the recipe's order.
        if (ours.output != theirs.output || &writer < &reader) reader.sources.push_back(index);
    } else if (ours.is_input(theirs.output)) {
        // Two steps that both scan the whole project must not feed on each other.
        if (is_within(ours.output, theirs.input) && !is_within(theirs.input, ours.output)) {
            reader.places.ignored.push_back(theirs.output);
        } else {
            reader.sources.push_back(index);
        }
    }
}

void refuse_circles(const std::vector<Step>& steps) {
    std::vector<bool> can_run(steps.size());
    const auto is_blocked = [&](std::size_t index) { return !can_run[index]; };
    for (std::size_t round = 0; round < steps.size(); ++round) {
        for (std::size_t index = 0; index < steps.size(); ++index) {
            can_run[index] = std::ranges::none_of(steps[index].sources, is_blocked);
        }
    }
    std::size_t index = std::find(can_run.begin(), can_run.end(), false) - can_run.begin();
    if (index == steps.size()) return;
    const auto source_of = [&](std::size_t step) { return *std::ranges::find_if(steps[step].sources, is_blocked); };
    for (std::size_t hop = 0; hop < steps.size(); ++hop) index = source_of(index);
    throw UsageError("the steps '" + steps[index].request.title() + "' and '" +
                     steps[source_of(index)].request.title() + "' read each other's output, in a circle");
}

/// Wakes a step's readers when it ends, also by a cancel.
struct Signal {
    ~Signal() { ended.set(); }
    const Event<>& ended;
};

Task<> run_step(Engine::Shared& engine, std::vector<Step>& steps, std::size_t index,
                const std::vector<Event<>>& ended) {
    const Signal signal{ended[index]};
    Step& step = steps[index];
    const AnyJob job = co_await this_job();
    std::string obstacle;
    for (const std::size_t source : step.sources) {
        const Step& other = steps[source];
        if (!other.is_due) continue;
        job.set_status("Waiting for " + other.request.title());
        co_await ended[source];
        if (!other.batch || other.batch->state() != State::done) obstacle = other.request.title();
    }

    step.batch = co_await announce(engine, step.request);
    if (!obstacle.empty()) {
        job.set_status("");
        step.batch->end(State::failed, "not run, because '" + obstacle + "' did not finish");
        co_return;
    }
    StepLink link{step.places.ignored, step.request.run.dry_run && !step.sources.empty(), &step.dependencies};
    try {
        co_await run_batch(engine, *step.batch, std::move(link));
    } catch (const std::exception&) {
        step.error = std::current_exception();
    }
}

struct Named {
    const Step& step;
    std::size_t index;
    explicit operator std::string() const { return step.request.title(); }
};

}  // namespace

Task<Held<std::vector<Step>>> link_steps(Engine::Shared& engine, std::vector<BatchRequest> requests) {
    Held<std::vector<Step>> steps(engine.workers, {});
    co_await on_worker([&] {
        for (BatchRequest& request : requests) {
            validate(request);
            Places places = locate(request);
            steps->push_back({std::move(request), std::move(places)});
        }
        for (Step& reader : *steps) {
            for (std::size_t index = 0; index < steps->size(); ++index) {
                if (&(*steps)[index] != &reader) link(reader, (*steps)[index], index);
            }
        }
        refuse_circles(*steps);
    });
    co_return steps;
}

Task<> run_steps(Engine::Shared& engine, std::vector<Step>& steps) {
    const auto is_due = [&](std::size_t index) { return steps[index].is_due; };
    for (bool grew = true; grew;) {
        grew = false;
        for (Step& step : steps) {
            if (!step.is_due && std::ranges::any_of(step.sources, is_due)) grew = step.is_due = true;
        }
    }
    std::vector<Named> due;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        steps[index].batch = nullptr;
        steps[index].error = nullptr;
        if (steps[index].is_due) due.push_back({steps[index], index});
    }
    const std::vector<Event<>> ended(steps.size());
    co_await for_each(due, steps.size() + 1,
                      [&](const Named& next) { return run_step(engine, steps, next.index, ended); });
}

}  // namespace tw
