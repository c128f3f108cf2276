#include <tickwork/tool/engine.hpp>

#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/machine.hpp>
#include <tickwork/tool/undo.hpp>
#include <tickwork/tool/with_work.hpp>

#include "command/command_run.hpp"
#include "run/build_run.hpp"
#include "run/item_context.hpp"
#include "watch/watch.hpp"

namespace tw {
namespace {

using SharedEngine = std::shared_ptr<Engine::Shared>;

/// Beyond one item for each worker and one to spare, more only fill the queue, and that is worth little memory.
constexpr std::uint64_t queued_bytes_per_worker = 32 << 20;

Task<> settle_edits_in(const Engine::Shared& engine, const BuildRequest& request) {
    const auto settle = [&](Work& work) {
        std::vector<std::filesystem::path> paths;
        if (!request.recipe.empty()) paths.push_back(request.recipe);
        for (const BatchRequest& step : request.steps) {
            if (!step.input.empty()) paths.push_back(step.input);
        }
        return settle_edits_around(paths, work);
    };
    const AnyJob job = co_await this_job();
    for (std::string& note : co_await with_work(settle)) {
        if (engine.options.on_notice) engine.options.on_notice(job, {BuildNotice::Kind::note, std::move(note)});
    }
}

Task<> watch_all(SharedEngine engine, BuildRequest request) {
    co_await settle_edits_in(*engine, request);
    co_await watch_build(engine, std::move(request));
}

Task<std::vector<std::shared_ptr<Batch>>> run_all(SharedEngine engine, BuildRequest request) {
    co_await settle_edits_in(*engine, request);
    const auto build = std::make_shared<const BuildRequest>(std::move(request));
    // GCC leaks the members before an await that throws inside braces, so this stands apart.
    BuildSteps steps = co_await load_steps(*engine, *build);
    Round round{build, std::move(steps), build->run, build->chosen, build->with_readers};
    RoundResult result = co_await run_round(*engine, std::move(round));
    if (!result.errors.empty()) std::rethrow_exception(result.errors.front());
    co_return std::move(result.batches);
}

Task<std::shared_ptr<Batch>> run_one(SharedEngine engine, BatchRequest request) {
    BuildRequest build{.run = request.run};
    if (!request.is_enabled()) throw UsageError("the step '" + request.title() + "' is disabled");
    build.steps.push_back(std::move(request));
    co_return (co_await run_all(std::move(engine), std::move(build))).front();
}

/// One file as a step of its own, whose outputs go no further than a temporary folder.
struct PreviewStep {
    PreviewStep(const BatchRequest& request, std::shared_ptr<Staging> staging)
        : settings(settings_of(request)), files(*request.tool, locate(request), std::move(staging)) {
        check_input(request);
        item.name = Name(files.paths.input.leaf());
        item.inputs.push_back(item.name);
    }

    ItemSettings settings;
    StepFiles files;
    PlanItem item{.settings = &settings};
};

Task<Held<std::vector<PreviewOutput>>> make_preview(SharedEngine engine, BatchRequest request) {
    const Held<std::unique_ptr<PreviewStep>> held(engine->workers, nullptr);
    co_await on_worker([&] {
        auto staging = std::make_shared<Staging>();
        request.output = staging->path();
        *held = std::make_unique<PreviewStep>(request, std::move(staging));
    });
    PreviewStep& step = **held;
    Item::Context context(step.files, step.item, engine->workers, engine->memory);
    context.is_preview = true;
    const std::uint64_t bytes = co_await with_work([&](Work& work) { return context.begin(work); });
    Item item(context);
    co_await item.add_memory(bytes);
    co_await request.tool->process(step.settings.options, item);

    Held<std::vector<PreviewOutput>> outputs(engine->workers, {});
    co_await with_work([&](Work& work) {
        for (const auto& file : context.delivery.files)
            outputs->push_back({file->name().text(), file->read(work), context.result.details});
    });
    co_return outputs;
}

}  // namespace

Engine::Engine(Runner& runner, EngineOptions options) {
    const std::size_t workers = runner.workers().size();
    const std::uint64_t bytes = options.memory != 0 ? options.memory : usable_memory() / 4;
    const Semaphore programs(workers, {.name = "its turn to run a program", .paused_holders = PausedHolders::lend});
    const Semaphore queue(queued_bytes_per_worker * workers,
                          {.name = "its turn", .paused_holders = PausedHolders::lend});
    const Semaphore memory(bytes, {.name = "memory", .paused_holders = PausedHolders::let_one_pass});
    shared_ = std::make_shared<Shared>(runner, runner.workers(), std::move(options), programs, queue, memory);
}

Task<std::shared_ptr<Batch>> Engine::run(BatchRequest request) { return run_one(shared_, std::move(request)); }

Task<std::vector<std::shared_ptr<Batch>>> Engine::build(BuildRequest request) {
    return run_all(shared_, std::move(request));
}

Task<std::shared_ptr<const CommandResult>> Engine::command(CommandRequest request) {
    return perform_command(*this, shared_, std::move(request));
}

Task<> Engine::watch(BuildRequest request) { return watch_all(shared_, std::move(request)); }

Task<> Engine::follow(BuildRequest request, StatusListener tell) {
    return follow_status(shared_, std::move(request), std::move(tell));
}

Task<Held<std::vector<PreviewOutput>>> Engine::preview(ToolRef tool, Values values, std::filesystem::path file) {
    return make_preview(shared_, {.tool = std::move(tool), .input = std::move(file), .values = std::move(values)});
}

}  // namespace tw
