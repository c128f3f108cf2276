#include <tickwork/tool/engine.hpp>

#include "run/item_context.hpp"
#include "run/pool_work.hpp"
#include "run/steps.hpp"

namespace tw {
namespace {

using SharedEngine = std::shared_ptr<Engine::Shared>;

Task<std::shared_ptr<Batch>> run_one(SharedEngine engine, BatchRequest request) {
    validate(request);
    std::shared_ptr<Batch> batch = co_await announce(*engine, std::move(request));
    co_await run_batch(*engine, *batch);
    co_return batch;
}

Task<std::vector<std::shared_ptr<Batch>>> run_all(SharedEngine engine, std::vector<BatchRequest> requests) {
    const Held<std::vector<Step>> steps = co_await link_steps(*engine, std::move(requests));
    co_await run_steps(*engine, *steps);
    std::vector<std::shared_ptr<Batch>> batches;
    for (const Step& step : *steps) {
        if (step.error) std::rethrow_exception(step.error);
        if (step.batch) batches.push_back(step.batch);
    }
    co_return batches;
}

/// A site of its own for one file, whose outputs go no further than a temporary folder.
struct PreviewSite {
    explicit PreviewSite(const BatchRequest& request)
        : site(*request.tool, request.tool->make_options(request.values), locate(request)) {
        check_places(request, site.places);
        site.staging = staging.path();
        item.name = site.places.input.filename().string();
        item.inputs.push_back(item.name);
    }

    ScratchFolder staging{std::filesystem::temp_directory_path(), "tickwork-"};
    Site site;
    PlannedItem item;
};

Task<Held<std::vector<PreviewOutput>>> make_preview(Workers workers, BatchRequest request) {
    Held<std::unique_ptr<PreviewSite>> held(workers, nullptr);
    co_await on_worker([&] {
        request.output = std::filesystem::temp_directory_path();
        *held = std::make_unique<PreviewSite>(request);
    });
    PreviewSite& preview = **held;
    Item::Context context(preview.site, preview.item, workers);
    co_await with_work(workers, [&](Work& work) { return context.begin(work); });
    Item item(context);
    co_await request.tool->process(preview.site.options, item);

    Held<std::vector<PreviewOutput>> outputs(workers, {});
    co_await with_work(workers, [&](Work& work) {
        for (const auto& file : context.delivery.files) outputs->push_back({file->name(), file->read(work)});
    });
    co_return outputs;
}

}  // namespace

Engine::Engine(Runner& runner, EngineOptions options) {
    const Allowance allowance(options.memory);
    shared_ = std::make_shared<Shared>(runner, runner.workers(), std::move(options), allowance);
}

Task<std::shared_ptr<Batch>> Engine::run(BatchRequest request) { return run_one(shared_, std::move(request)); }

Task<std::vector<std::shared_ptr<Batch>>> Engine::build(std::vector<BatchRequest> steps) {
    return run_all(shared_, std::move(steps));
}

Task<Held<std::vector<PreviewOutput>>> Engine::preview(const Tool& tool, Values values, std::filesystem::path file) {
    return make_preview(shared_->workers, {.tool = &tool, .input = std::move(file), .values = std::move(values)});
}

}  // namespace tw
