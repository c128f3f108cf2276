#include "run/batch_run.hpp"

#include <algorithm>
#include <ranges>
#include <system_error>

#include <tickwork/base/text.hpp>

#include "run/item_context.hpp"
#include "run/pool_work.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;

/// Items are checked this many at a time, and each worker takes a piece of them at a time.
constexpr std::size_t chunk_size = 8192;
constexpr std::size_t piece_size = 256;
constexpr Duration turn_poll = 40ms;

/// An item that is built, and waits for a yes to replace a file.
struct Conflict {
    std::size_t index;
    ItemResult result;
    Delivery delivery;
    std::string objection;
};

/// All of a run that is large or holds files, so that one worker call can free it.
struct Materials {
    Materials(const BatchRequest& request, Places places)
        : site(*request.tool, request.tool->make_options(request.values), std::move(places)),
          setup(setup_of(request, site.places)) {}

    Site site;
    Setup setup;
    Plan plan;
    std::unique_ptr<OutputFolder> output;  ///< Null for a tool that writes nothing.
    std::vector<ItemResult> chunk;
    std::deque<Conflict> conflicts;
};

/// A failure's cause, without the item's own path, which stands beside it wherever it is shown.
std::string cause_of(const std::exception_ptr& error, const Site& site, const PlannedItem& item) {
    try {
        std::rethrow_exception(error);
    } catch (const FileError& bad) {
        const bool is_own = item.inputs.size() == 1 && bad.file() == site.places.input_folder / item.name;
        return is_own ? bad.cause() : bad.what();
    } catch (const std::bad_alloc&) {
        return "there is not enough memory for it";
    } catch (...) {
        return message_of(error);
    }
}

void fail(ItemResult& result, std::string cause) {
    result.status = ItemStatus::failed;
    result.message = std::move(cause);
    result.outputs.clear();
    result.output_size = 0;
}

class BatchRun {
public:
    BatchRun(Engine::Shared& engine, Batch& batch, AnyJob job)
        : engine_(engine), batch_(batch), job_(std::move(job)), admission_(engine.allowance, engine.workers.size()) {}
    BatchRun(const BatchRun&) = delete;
    BatchRun& operator=(const BatchRun&) = delete;
    ~BatchRun() {
        if (materials_) engine_.workers.dispose(std::move(materials_));
    }

    Task<> run(const StepLink& link) {
        co_await in_background("Scanning", [&](Work& work) { plan(link, work); });
        if (!materials_) co_return;
        batch_.set_input_folder(materials_->site.places.input_folder);
        for (const Event<>& earlier : link.earlier_turns) co_await earlier;
        if (request().tool->writes) co_await take_turn();
        link.has_turn.set();
        co_await gather();
        if (request().run.prune && request().only.empty() && materials_->output) co_await prune();
        co_await build_items();
        if (request().tool->conclude && !request().run.dry_run) {
            job_.set_status("Concluding");
            co_await request().tool->conclude(materials_->site.options, batch_);
        }
        co_await in_background("Finishing", [&](Work&) {
            if (link.dependencies != nullptr) *link.dependencies = materials_->site.dependencies.paths();
            materials_->conflicts.clear();
            materials_->output.reset();
        });
    }

private:
    /// Gives an item its result when its coroutine ends, also by a cancel.
    struct Settler {
        ~Settler() {
            run.admission_.note_finished(run.engine_.runner.now());
            bar.advance();
            if (is_deferred) return;
            if (result.status == ItemStatus::pending) {
                result = {.input = std::move(result.input), .status = ItemStatus::cancelled};
            }
            run.batch_.settle(index, std::move(result));
        }

        BatchRun& run;
        const Bar& bar;
        std::size_t index;
        ItemResult& result;
        bool is_deferred = false;
    };

    [[nodiscard]] const BatchRequest& request() const { return batch_.request(); }

    Task<> in_background(std::string status, std::function<void(Work&)> function) {
        job_.set_status(std::move(status));
        co_await with_work(engine_.workers, std::ref(function));
    }

    void plan(const StepLink& link, Work& work) {
        Places places = locate(request());
        std::error_code unknown;
        if (link.input_may_be_missing && !std::filesystem::exists(places.input, unknown)) return;
        check_places(request(), places);
        std::ranges::copy(link.ignored, std::back_inserter(places.ignored));
        materials_ = std::make_unique<Materials>(request(), std::move(places));
        const Site& site = materials_->site;
        materials_->plan = make_plan(request(), site.options, site.places, materials_->setup, work);
    }

    Task<> take_turn() {
        const auto try_open = [this](Work& work) {
            Materials& all = *materials_;
            all.output = OutputFolder::try_open(all.site, all.setup, all.plan, request().run.dry_run, work);
        };
        co_await in_background("Reading records", try_open);
        while (!materials_->output) {
            job_.set_status("Waiting for another run that writes the same files");
            co_await delay(turn_poll);
            co_await with_work(engine_.workers, try_open);
        }
    }

    /// Workers find out what is fresh, and the results join the batch in slices.
    Task<> gather() {
        const std::span<const PlannedItem> items = materials_->plan.items;
        for (std::size_t start = 0; start < items.size(); start += chunk_size) {
            const auto chunk = items.subspan(start, std::min(chunk_size, items.size() - start));
            co_await in_background("Planning", [&](Work& work) {
                materials_->chunk.assign(chunk.size(), {});
                work.for_range((chunk.size() + piece_size - 1) / piece_size, [&](std::size_t piece) {
                    const std::size_t first = piece * piece_size;
                    const std::size_t count = std::min(piece_size, chunk.size() - first);
                    assess(chunk.subspan(first, count), std::span(materials_->chunk).subspan(first, count), work);
                });
            });
            for (ItemResult& result : materials_->chunk) {
                batch_.append(std::move(result));
                co_await slice();
            }
        }
    }

    void assess(std::span<const PlannedItem> items, std::span<ItemResult> results, Work& work) const {
        const RunOptions& run = request().run;
        for (std::size_t index = 0; index < items.size(); ++index) {
            results[index].input = items[index].name;
            if (!items[index].problem.empty()) {
                fail(results[index], items[index].problem);
            } else if (run.force && materials_->output) {
                results[index].reason = "it was forced";
            }
        }
        if (materials_->output && !run.force) materials_->output->check(items, results, work);
        for (std::size_t index = 0; run.dry_run && index < items.size(); ++index) {
            if (results[index].status != ItemStatus::pending) continue;
            results[index].status = ItemStatus::skipped;
            results[index].message = "would be built";
            results[index].outputs = items[index].outputs;
        }
    }

    Task<> prune() {
        std::vector<std::string> pruned;
        co_await in_background("Pruning", [&](Work& work) { pruned = materials_->output->prune(request(), work); });
        batch_.set_pruned(std::move(pruned));
    }

    Task<> build_items() {
        // Nothing is appended from here on, so this list stays in place.
        const std::span<const std::size_t> pending = batch_.with_status(ItemStatus::pending);
        if (pending.empty()) co_return;
        job_.set_status("");
        const Bar bar = co_await progress(pending.size(), "files");
        const Bar::Part without_stages = bar.part(0);
        const auto names = pending | std::views::transform([this](std::size_t index) { return Named{batch_, index}; });
        const auto limit = [this] {
            const std::size_t paced = admission_.limit(engine_.runner.now());
            return request().tool->info.runs_programs ? engine_.workers.size() : paced;
        };
        co_await for_each(names, limit, [&](Named item) { return build_item(item.index, bar); });
        if (!materials_->conflicts.empty()) co_await resolve_conflicts();
    }

    /// `for_each` names a child after an item that converts to text.
    struct Named {
        const Batch& batch;
        std::size_t index;
        operator std::string_view() const { return batch.item(index).input; }
    };

    Task<> build_item(std::size_t index, const Bar& bar) {
        Site& site = materials_->site;
        Item::Context context(site, materials_->plan.items[index], engine_.workers);
        context.result.reason = batch_.item(index).reason;
        Settler settler{*this, bar, index, context.result};
        const AnyJob job = co_await this_job();
        std::exception_ptr error;
        try {
            job.set_status("Checking");
            const std::uint64_t bytes =
                co_await with_work(engine_.workers, [&](Work& work) { return context.begin(work); });
            co_await admission_.wait_for_memory(bytes);
            {
                const Admission::Lease lease(admission_, bytes);
                Item item(context);
                co_await site.tool.process(site.options, item);
            }
            const auto& findings = context.result.findings;
            const auto bad = std::ranges::find(findings, Finding::Severity::error, &Finding::severity);
            if (bad != findings.end()) fail(context.result, bad->message);
            if (context.result.status != ItemStatus::pending) co_return;
            if (!materials_->output) {
                context.result.status = ItemStatus::done;
                co_return;
            }
            job.set_status("Saving");
            auto objection = co_await with_work(engine_.workers, [&](Work& work) { return deliver(context, work); });
            if (!objection) co_return;
            materials_->conflicts.push_back(
                {index, std::move(context.result), std::move(context.delivery), std::move(*objection)});
            settler.is_deferred = true;
            co_return;
        } catch (...) {
            error = std::current_exception();
        }
        fail(context.result, cause_of(error, site, context.planned));
        // A watcher must hear of a missing file that made the item fail.
        if (context.unread_dependencies.empty()) co_return;
        co_await with_work(engine_.workers, [&](Work& work) { context.read_dependencies(work); });
    }

    /// The status is set here, on the worker, so that a late cancel can't disown an output that has appeared.
    std::optional<std::string> deliver(Item::Context& context, Work& work) const {
        context.seal(work);
        auto objection = materials_->output->deliver(context.planned, context.delivery, request().run.overwrite, work);
        if (objection) {
            for (const auto& file : context.delivery.files) file->store();
        } else {
            context.result.status = ItemStatus::done;
            context.delivery = {};
        }
        return objection;
    }

    /// Asking last gives the true count: only the new bytes show whether a strange file is already the right one.
    Task<> resolve_conflicts() {
        auto& conflicts = materials_->conflicts;
        std::string question = conflicts.front().objection + ". Replace it?";
        if (conflicts.size() > 1) {
            question = conflicts.front().objection + ", and " + counted(conflicts.size() - 1, "more file") +
                       " can't be replaced without a yes either. Replace them all?";
        }
        std::vector<std::string> choices{"Keep", "Replace"};
        const bool replace = co_await ask(std::move(question), std::move(choices)) == 1;
        job_.set_status("Saving");
        for (Conflict& conflict : conflicts) {
            if (replace) {
                co_await overwrite(conflict);
            } else {
                fail(conflict.result, conflict.objection + "; it was kept (--overwrite replaces it)");
            }
            batch_.settle(conflict.index, std::move(conflict.result));
            co_await slice();
        }
    }

    Task<> overwrite(Conflict& conflict) {
        const PlannedItem& item = materials_->plan.items[conflict.index];
        try {
            co_await with_work(engine_.workers, [&](Work& work) {
                return materials_->output->deliver(item, conflict.delivery, true, work);
            });
            conflict.result.status = ItemStatus::done;
        } catch (const std::exception&) {
            fail(conflict.result, cause_of(std::current_exception(), materials_->site, item));
        }
    }

    Engine::Shared& engine_;
    Batch& batch_;
    AnyJob job_;
    Admission admission_;
    std::unique_ptr<Materials> materials_;
};

/// Ends a batch as cancelled, unless it has ended otherwise.
struct Ending {
    ~Ending() {
        if (batch.state() == State::running) batch.end(State::cancelled);
        job.set_status("");
    }

    Batch& batch;
    AnyJob job;
};

}  // namespace

Task<std::shared_ptr<Batch>> announce(Engine::Shared& engine, BatchRequest request) {
    const auto dispose = [workers = engine.workers](Batch* batch) { workers.dispose(std::unique_ptr<Batch>(batch)); };
    std::shared_ptr<Batch> batch(new Batch(std::move(request)), dispose);
    const AnyJob job = co_await this_job();
    if (engine.options.on_batch) engine.options.on_batch(job, batch);
    co_return batch;
}

Task<> run_batch(Engine::Shared& engine, Batch& batch, StepLink link) {
    const AnyJob job = co_await this_job();
    const Ending ending{batch, job};
    try {
        BatchRun run(engine, batch, job);
        co_await run.run(link);
    } catch (...) {
        batch.end(State::failed, message_of(std::current_exception()));
        throw;
    }
    batch.end(State::done);
}

}  // namespace tw
