#include "run/step_run.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/made_files.hpp>
#include <tickwork/tool/with_work.hpp>

#include "run/delivery.hpp"
#include "run/freshness.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;

/// Items are checked this many at a time, and each worker takes a piece of them at a time.
constexpr std::size_t chunk_size = 8192;
constexpr std::size_t piece_size = 256;

void fail(ItemResult& result, std::string cause) {
    result.status = ItemStatus::failed;
    result.message = std::move(cause);
    result.outputs.clear();
    result.output_size = 0;
}

void skip(ItemResult& result, std::string cause) {
    result.status = ItemStatus::skipped;
    result.message = std::move(cause);
}

/// `for_each` names a child after an item that converts to text.
struct NamedRow {
    const Batch& batch;
    std::size_t row;
    operator std::string_view() const { return batch.item(row).input; }
};

/// A survey may go by the records of the other runs that made its inputs. They can change while the inputs don't.
/// Only those are followed, since every run touches its records, and two watches would keep each other going.
void follow_makers_records(Plan& plan, std::size_t index, MadeFiles& made) {
    const PlanStep& step = plan.steps()[index];
    const auto is_own = [&](const Name& folder) {
        return std::ranges::any_of(plan.steps(), [&](const PlanStep& other) { return other.paths.output == folder; });
    };
    Work work;
    std::map<Name, Name> real_folders;  // A name is emptied once its folder needs no further look.
    for (const PlanItem& item : step.items) {
        if (!step.runs(item)) continue;
        for (const Name& input : item.inputs) {
            const auto [entry, is_new] = real_folders.try_emplace(input.parent());
            Name& folder = entry->second;
            if (is_new) folder = name_of(real_path(path_of(step.paths.input_folder / input.parent())));
            if (folder.empty()) continue;
            Name output = made.output_folder_of(folder);
            if (!output.empty() && !made.is_made(folder.joined(input.leaf()), work)) continue;
            for (; !output.empty(); output = output.has_parent() ? made.output_folder_of(output.parent()) : Name()) {
                if (is_own(output)) continue;
                plan.options().listener->on_dependency(index, output.joined(own_folder_name).joined("records.db"));
            }
            folder = {};
        }
    }
}

}  // namespace

/// Gives an item its result when its coroutine ends, also by a cancel.
struct StepRun::Settler {
    ~Settler() {
        run.finish_times_.push_back(run.engine_.runner.now());
        bar.advance();
        if (is_deferred) return;
        if (result.status == ItemStatus::pending)
            result = {.input = std::move(result.input), .status = ItemStatus::cancelled};
        run.writer_.settle(row, std::move(result));
    }

    StepRun& run;
    const Bar& bar;
    std::size_t row;
    ItemResult& result;
    bool is_deferred = false;
};

StepRun::StepRun(Engine::Shared& engine, Plan& plan, std::uint32_t step, const BatchWriter& writer)
    : engine_(engine),
      plan_(plan),
      index_(step),
      step_(plan.steps()[step]),
      tool_(*step_.request.tool),
      writer_(writer),
      batch_(*writer.batch()) {}

StepRun::~StepRun() {
    // A cancel may have come while a worker was replacing a file.
    if (!parts_->conflicts.empty() && parts_->conflicts.front().result.status != ItemStatus::pending) {
        writer_.settle(parts_->conflicts.front().row, std::move(parts_->conflicts.front().result));
    }
    engine_.workers.dispose(std::move(parts_));
}

Task<> StepRun::run() {
    job_ = co_await this_job();
    co_await in_background("Planning", [&](Work&) { start(); });
    writer_.set_input_folder(parts_->files->input.path());
    for (const BatchNote& note : step_.notes) writer_.add_note(note);
    co_await list_items();
    co_await build_items();
    if (is_stopping_) throw InputChanged(stop_cause_);
    if (tool_.conclude && !options().dry_run) {
        job_.set_status("Concluding");
        co_await tool_.conclude(step_.settings->common().options, batch_);
    }
    co_await in_background("Finishing", [&](Work& work) {
        if (parts_->files->staging) parts_->files->survey.save_memo();
        parts_->files.reset();
        plan_.finish(index_, work);
    });
}

Task<> StepRun::in_background(std::string status, std::function<void(Work&)> function) {
    job_.set_status(std::move(status));
    co_await with_work(std::ref(function));
}

void StepRun::start() {
    plan_.start(index_);
    if (step_.error) std::rethrow_exception(step_.error);
    // In a dry run, an earlier step would have made it.
    if (step_.items.empty() && !(options().dry_run && !step_.sources.empty())) check_input(step_.request);

    std::shared_ptr<Staging> staging;
    if (step_.output && !options().dry_run) staging = {step_.output, &step_.output->open_for_writing()};
    std::function<void(const Name&)> on_dependency;
    SurveyContext survey{.made_files = std::make_shared<MadeFiles>(plan_.folders().all())};
    if (ReadListener* listener = plan_.options().listener) {
        on_dependency = [listener, step = index_](const Name& file) { listener->on_dependency(step, file); };
        survey.on_link = on_dependency;
        survey.on_folder = [listener, step = index_](const Name& folder) { listener->on_surveyed(step, folder); };
        if (tool_.survey.start) follow_makers_records(plan_, index_, *survey.made_files);
    }
    parts_->files.emplace(tool_, step_.paths, std::move(staging), std::move(on_dependency), std::move(survey));

    std::map<std::uint32_t, std::size_t> left_to;
    for (std::uint32_t index = 0; index < step_.items.size(); ++index) {
        const PlanItem& item = step_.items[index];
        if (item.later_owner) ++left_to[*item.later_owner];
        // A dry run lists as skipped what it would build.
        if (item.later_owner && options().dry_run) continue;
        if (step_.runs(item)) parts_->rows.push_back(index);
    }
    for (const auto& [owner, count] : left_to) {
        step_.notes.push_back({std::format("left {} to the later step '{}'", counted(count, "file"),
                                           plan_.steps()[owner].request.title())});
    }
}

/// Workers find out what is fresh, and the results join the batch in slices.
Task<> StepRun::list_items() {
    for (std::size_t start = 0; start < parts_->rows.size(); start += chunk_size) {
        const std::size_t size = std::min(chunk_size, parts_->rows.size() - start);
        co_await in_background("Planning", [&](Work& work) {
            parts_->chunk.assign(size, {});
            work.for_range((size + piece_size - 1) / piece_size, [&](std::size_t piece) {
                const std::size_t first = piece * piece_size;
                assess(start + first, std::span(parts_->chunk).subspan(first, std::min(piece_size, size - first)),
                       work);
            });
        });
        for (ItemResult& result : parts_->chunk) {
            writer_.append(std::move(result));
            co_await slice();
        }
    }
}

void StepRun::assess(std::size_t first_row, std::span<ItemResult> results, Work& work) {
    FreshnessCheck freshness(plan_, index_, *parts_->files, work);
    for (ItemResult& result : results) {
        work.check();
        const std::uint32_t index = parts_->rows[first_row++];
        const PlanItem& item = step_.items[index];
        result.input = item.name.text();
        if (item.later_owner) {
            skip(result,
                 std::format("the step '{}' makes its output", plan_.steps()[*item.later_owner].request.title()));
            result.is_left_to_later_step = true;
        } else if (!item.problem.empty() || !item.clash.empty()) {
            fail(result, item.problem.empty() ? item.clash : item.problem);
            if (item.inputs.empty() && !step_.output)
                result.findings.push_back({Finding::Severity::error, "unreadable", item.problem});
        } else if (!step_.made_inputs.empty()) {
            assess_made_inputs(item, result);
        }
        if (result.status == ItemStatus::pending && result.reason.empty() && step_.output) {
            if (options().force) {
                result.reason = "it was forced";
            } else {
                freshness.check(index, result);
            }
        }
        if (result.status == ItemStatus::fresh) step_.outcomes[index].kind = Outcome::Kind::fresh;
        if (result.status != ItemStatus::pending || !options().dry_run) continue;
        step_.outcomes[index].kind = Outcome::Kind::to_build;
        skip(result, "would be built");
        for (const Name& output : item.outputs) result.outputs.push_back(output.text());
    }
    if (step_.output) freshness.save();
}

/// An input that an earlier step should have made may be missing, or in a dry run still to come.
void StepRun::assess_made_inputs(const PlanItem& item, ItemResult& result) const {
    for (const Name& input : item.inputs) {
        const auto made = std::ranges::lower_bound(step_.made_inputs, input, {}, &MadeInput::name);
        if (made == step_.made_inputs.end() || made->name != input) continue;
        const PlanStep& maker = plan_.steps()[made->step];
        const auto outcome = made->has_run && made->item ? maker.outcomes[*made->item].kind : Outcome::Kind::unknown;
        if (outcome == Outcome::Kind::to_build)
            result.reason = std::format("'{}' would build {}", maker.request.title(), input.text());
        if (outcome != Outcome::Kind::unknown || parts_->files->input.status(input).kind != FileKind::absent) continue;

        std::string cause = std::format("the step '{}' has not built {}", maker.request.title(), input.text());
        // The failure that is behind it has been reported, and a dry run would count this as one to build.
        if (made->has_run && item.inputs.size() == 1 && !tool_.plan && !options().dry_run)
            return skip(result, std::move(cause));
        return fail(result, std::move(cause));
    }
}

Task<> StepRun::build_items() {
    // Nothing is appended from here on, so this list stays in place.
    const std::span<const std::size_t> pending = batch_.with_status(ItemStatus::pending);
    if (pending.empty()) co_return;
    job_.set_status("");
    const Bar bar = co_await progress(pending.size(), "files");
    const Bar::Part without_stages = bar.part(0);
    const auto rows = pending | std::views::take_while([this](std::size_t) { return !is_stopping_; }) |
                      std::views::transform([this](std::size_t row) { return NamedRow{batch_, row}; });
    co_await for_each(
        rows, [this] { return items_at_once(); }, [&](NamedRow next) { return build_item(next.row, bar); });
    if (!parts_->conflicts.empty()) co_await resolve_conflicts();
}

/// Keeps about 10 ms of work queued, so that the workers stay busy while a frame is drawn. An item makes about six
/// worker calls and has one queued at a time, so that takes as many items as end in 64 ms.
std::size_t StepRun::items_at_once() {
    constexpr std::size_t most_per_worker = 128;
    const std::size_t workers = engine_.workers.size();
    const TimePoint since = engine_.runner.now() - 64ms;
    while (!finish_times_.empty() &&
           (finish_times_.front() < since || finish_times_.size() > most_per_worker * workers)) {
        finish_times_.pop_front();
    }
    return tool_.info.runs_programs ? workers : workers + 1 + finish_times_.size();
}

Task<> StepRun::build_item(std::size_t row, const Bar& bar) {
    const ItemId id{index_, parts_->rows[row]};
    Item::Context context(*parts_->files, step_.items[id.item], engine_.workers, engine_.memory);
    context.result.reason = batch_.item(row).reason;
    Settler settler{*this, bar, row, context.result};
    const AnyJob job = co_await this_job();
    std::exception_ptr error;
    try {
        job.set_status("Checking");
        const std::uint64_t bytes = co_await with_work([&](Work& work) { return context.begin(work); });
        job.set_status({});
        const Permit program = co_await engine_.programs.acquire(tool_.info.runs_programs ? 1 : 0);
        const std::uint64_t large_item = engine_.queue.total() / (engine_.workers.size() + 1);
        const Permit place = co_await engine_.queue.acquire(std::min(bytes, large_item));
        context.memory = co_await engine_.memory.acquire(bytes);
        context.memory_bytes = bytes;
        if (is_stopping_) co_return;
        Item item(context);
        co_await tool_.process(context.planned.settings->options, item);
    } catch (...) {
        error = std::current_exception();
    }
    context.memory.release();
    const auto& findings = context.result.findings;
    const auto bad = std::ranges::find(findings, Finding::Severity::error, &Finding::severity);
    if (error || bad != findings.end()) fail(context.result, error ? cause_of(error, context.planned) : bad->message);
    if (!step_.output) {
        if (context.result.status == ItemStatus::pending) context.result.status = ItemStatus::done;
        co_return;
    }
    job.set_status("Saving");
    auto objection = co_await with_work([&](Work& work) { return finish_item(id, context, work); });
    if (!objection) co_return;
    parts_->conflicts.push_back({row, std::move(context.result), std::move(context.delivery), std::move(*objection)});
    settler.is_deferred = true;
}

/// The status is set here, on the worker, so that a late cancel can't disown an output that has appeared.
std::optional<std::string> StepRun::finish_item(ItemId id, Item::Context& context, Work& work) {
    ItemResult& result = context.result;
    try {
        // A watch must hear even of a missing file that made the item fail.
        context.read_dependencies(work);
        const InputRecord* changed = context.find_changed_input(work);
        if (tool_.info.runs_foreign_code() || tool_.info.libraries.empty()) plan_.note_foreign_code();
        if (changed != nullptr && tool_.info.runs_foreign_code()) {
            stop_for_input(id, *changed, context, work);
        } else if (result.status == ItemStatus::skipped) {
            record_skip(plan_, id);
            step_.outcomes[id.item].kind = Outcome::Kind::made;
        } else if (result.status == ItemStatus::pending) {
            context.seal(work);
            return deliver_item(id, context.delivery, result, options().overwrite, work);
        }
    } catch (const Stopped&) {
        throw;
    } catch (...) {
        fail(result, cause_of(std::current_exception(), context.planned));
    }
    context.scratch.reset();
    return std::nullopt;
}

std::optional<std::string> StepRun::deliver_item(ItemId id, Delivery& delivery, ItemResult& result, bool overwrite,
                                                 Work& work) {
    if (std::optional<std::string> objection = deliver(plan_, id, delivery, overwrite, work)) {
        for (const auto& file : delivery.files) file->store();
        return objection;
    }
    Outcome& outcome = step_.outcomes[id.item];
    outcome.kind = Outcome::Kind::made;
    for (const auto& file : delivery.files) outcome.outputs.push_back(file->name());
    result.status = ItemStatus::done;
    delivery = {};
    return std::nullopt;
}

/// Nobody can tell whether the program or a person changed it, so this stops before more are harmed and loses nothing.
void StepRun::stop_for_input(ItemId id, const InputRecord& input, Item::Context& context, Work& work) {
    const bool has_gone = parts_->files->input.status(input.name).kind == FileKind::absent;
    const std::string cause = std::format("{} {} while the program ran", input.name.text(),
                                          has_gone ? "was moved or deleted" : "was changed");
    if (const std::scoped_lock lock(stop_mutex_); !is_stopping_.exchange(true)) {
        stop_cause_ = "stopped, because " + cause + ". A program must leave its input alone";
    }
    std::vector<std::filesystem::path> kept;
    if (context.result.status != ItemStatus::pending && context.scratch) kept = context.scratch->rescue();
    if (context.result.status == ItemStatus::pending && !has_gone) {
        context.seal(work);
        for (const auto& file : context.delivery.files) kept.push_back(file->target());
        if (deliver_item(id, context.delivery, context.result, options().overwrite, work)) kept.clear();
    }
    // An output whose input has gone would be pruned, so these stay out of the records.
    for (const auto& file : context.delivery.files) kept.push_back(file->keep_aside());
    std::string places;
    for (const std::filesystem::path& file : kept)
        places += (places.empty() ? "; what it wrote is kept as " : ", ") + file.string();
    fail(context.result, cause + places);
}

/// Asking last gives the true count: only the new bytes show whether a strange file is already the right one.
Task<> StepRun::resolve_conflicts() {
    auto& conflicts = parts_->conflicts;
    std::string question = conflicts.front().objection + ". Replace it?";
    if (conflicts.size() > 1) {
        question = conflicts.front().objection + ", and " + counted(conflicts.size() - 1, "more file") +
                   " can't be replaced without a yes either. Replace them all?";
    }
    std::vector<std::string> choices{"Keep", "Replace"};
    const bool replace = co_await ask(std::move(question), std::move(choices)) == 1;
    job_.set_status("Saving");
    while (!conflicts.empty()) {
        Conflict& conflict = conflicts.front();
        const ItemId id{index_, parts_->rows[conflict.row]};
        try {
            if (!replace) throw std::runtime_error(conflict.objection + "; it was kept (--overwrite replaces it)");
            co_await with_work(
                [&](Work& work) { return deliver_item(id, conflict.delivery, conflict.result, true, work); });
        } catch (const std::exception&) {
            fail(conflict.result, cause_of(std::current_exception(), step_.items[id.item]));
            engine_.workers.dispose(std::move(conflict.delivery));
        }
        writer_.settle(conflict.row, std::move(conflict.result));
        conflicts.pop_front();
        co_await slice();
    }
}

/// A failure's cause, without the item's own path, which stands beside it wherever it is shown.
std::string StepRun::cause_of(const std::exception_ptr& error, const PlanItem& item) const {
    try {
        std::rethrow_exception(error);
    } catch (const FileError& bad) {
        const bool is_own = item.inputs.size() == 1 && name_of(bad.file()) == step_.paths.input_folder / item.name;
        return is_own ? bad.cause() : bad.what();
    } catch (const std::bad_alloc&) {
        return "there is not enough memory for it";
    } catch (...) {
        return message_of(error);
    }
}

}  // namespace tw
