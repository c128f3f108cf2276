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

struct Milestones {
    Event<> has_turn;
    Event<> ended;
};

/// Wakes those who wait for a step when it ends, also by a cancel.
struct Signal {
    ~Signal() {
        milestones.has_turn.set();
        milestones.ended.set();
    }
    const Milestones& milestones;
};

StepLink link_of(std::vector<Step>& steps, std::size_t index, const std::vector<Milestones>& milestones) {
    Step& step = steps[index];
    StepLink link{.ignored = step.places.ignored,
                  .input_may_be_missing = step.request.run.dry_run && !step.sources.empty(),
                  .has_turn = milestones[index].has_turn,
                  .dependencies = &step.dependencies};
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
        const Places& theirs = steps[earlier].places;
        const bool is_rival =
            step.request.tool->writes && theirs.output == step.places.output && theirs.input == step.places.input;
        if (steps[earlier].is_due && is_rival) link.earlier_turns.push_back(milestones[earlier].has_turn);
    }
    return link;
}

Task<> run_step(Engine::Shared& engine, std::vector<Step>& steps, std::size_t index,
                const std::vector<Milestones>& milestones) {
    const Signal signal{milestones[index]};
    Step& step = steps[index];
    const AnyJob job = co_await this_job();
    std::string obstacle;
    for (const std::size_t source : step.sources) {
        const Step& other = steps[source];
        if (!other.is_due) continue;
        job.set_status("Waiting for " + other.request.title());
        co_await milestones[source].ended;
        step.only.clear();
        if (!other.batch || other.batch->state() != State::done) obstacle = other.request.title();
    }

    BatchRequest request = step.request;
    if (!step.only.empty()) request.only = step.only;
    step.batch = co_await announce(engine, std::move(request));
    if (!obstacle.empty()) {
        job.set_status("");
        step.batch->end(State::failed, "not run, because '" + obstacle + "' did not finish");
        co_return;
    }
    try {
        co_await run_batch(engine, *step.batch, link_of(steps, index, milestones));
    } catch (const std::exception&) {
        step.error = std::current_exception();
    }
}

/// `for_each` names a child after an item that converts to text.
struct Named {
    std::string title;
    std::size_t index;
    operator std::string_view() const { return title; }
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
        if (steps[index].is_due) due.push_back({steps[index].request.title(), index});
    }
    const std::vector<Milestones> milestones(steps.size());
    co_await for_each(due, steps.size() + 1,
                      [&](const Named& next) { return run_step(engine, steps, next.index, milestones); });
}

}  // namespace tw
