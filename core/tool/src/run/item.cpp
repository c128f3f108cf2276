#include <tickwork/tool/item.hpp>

#include <algorithm>
#include <format>
#include <stdexcept>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/with_work.hpp>

#include "records/shared_file.hpp"
#include "run/item_context.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Of a longer log, the end is kept.
constexpr std::size_t log_limit = 64 << 10;

/// Makes an output with `fill`, on a worker.
void stage_file(Item::Context& context, Name name, Work& work, const std::function<void(StagedFile&)>& fill) {
    StepFiles& step = context.step;
    if (!step.tool.writes) throw std::logic_error("a tool that writes must declare output() or plan()");
    if (!is_output_name(name)) throw std::runtime_error("'" + name.text() + "' is not a name inside the output folder");
    auto file = std::make_unique<StagedFile>(step.output_folder, std::move(name), step.staging->free_path(), work);
    fill(*file);
    const std::scoped_lock lock(context.mutex);
    auto& files = context.delivery.files;
    const auto [place, is_new] = context.places_of_files.try_emplace(file->name(), files.size());
    (is_new ? files.emplace_back() : files[place->second]) = std::move(file);
}

const Name& first_name_of(const PlanItem& item) { return item.inputs.empty() ? item.name : item.inputs.front(); }

Name mirror_of(const Item::Context& context, std::string_view extension) {
    return mirror_of(first_name_of(context.planned), context.planned.settings->rename, extension);
}

void write_file(Item::Context& context, const Name& name, const std::function<void(Sink&, Work&)>& writer, Work& work) {
    stage_file(context, name, work, [&](StagedFile& file) {
        writer(file, work);
        file.finish();
    });
}

/// Whether the file was left alone between the two fingerprints. A write that was undone counts as a change.
bool is_undisturbed(Fingerprint& before, const Fingerprint& after) {
    if (before.digest != after.digest || before.stamp.modified != after.stamp.modified) return false;
    before = after;
    return true;
}

void add_dependency(Item::Context& context, Name name) {
    if (!context.step.tool.writes) return;
    {
        const std::scoped_lock lock(context.mutex);
        context.unread_dependencies.push_back(std::move(name));
    }
    if (std::this_thread::get_id() == context.runner_thread) return;
    Work work(context.stop);
    context.read_dependencies(work);
}

}  // namespace

Item::Context::Context(StepFiles& its_step, const PlanItem& its_plan, Workers its_workers, Semaphore its_allowance)
    : step(its_step), planned(its_plan), workers(std::move(its_workers)), allowance(std::move(its_allowance)) {
    result.input = planned.name.text();
}

Item::Context::~Context() {
    if (!delivery.files.empty()) workers.dispose(std::move(delivery));
    if (scratch) workers.dispose(std::move(scratch));
    if (inputs.size() > 1) workers.dispose(std::move(inputs));
}

std::uint64_t Item::Context::begin(Work& work) {
    started = stamp_time();
    stop = work.stop_token();
    inputs.reserve(planned.inputs.size());
    for (const Name& name : planned.inputs) inputs.push_back(path_of(step.paths.input_folder / name));

    std::vector<InputRecord> records(inputs.size());
    work.for_range(records.size(), [&](std::size_t index) {
        const Name& name = planned.inputs[index];
        const bool is_recorded = step.tool.writes;
        records[index] = {
            name, is_recorded ? step.input.fingerprint(name, work) : Fingerprint{step.input.status(name).stamp}};
    });
    for (const InputRecord& record : records) result.input_size += record.content.stamp.size;
    delivery.record.inputs = std::move(records);
    for (const std::filesystem::path& path : planned.settings->paths)
        add_dependency(*this, step.dependencies.name_of_file(path));
    if (!step.tool.memory) return 0;
    const std::string doing = describe_stage("Checking");
    const CrashNote note(&doing);
    return step.tool.memory(planned.settings->options, inputs);
}

std::string Item::Context::describe_stage(std::string_view stage) const {
    const Name file = inputs.size() == 1 ? name_of(inputs.front()) : planned.name;
    return std::format("{}, at the stage '{}', on {}", step.tool.info.name, stage, file.text());
}

void Item::Context::read_dependencies(Work& work) {
    const std::scoped_lock lock(mutex);
    auto& known = delivery.record.dependencies;
    for (Name& name : std::exchange(unread_dependencies, {})) {
        if (std::ranges::count(known, name, &InputRecord::name) > 0) continue;
        const Fingerprint content = step.dependencies.current(name, {}, work);
        known.push_back({std::move(name), content});
    }
}

const InputRecord* Item::Context::find_changed_input(Work& work) {
    for (InputRecord& input : delivery.record.inputs) {
        const Fingerprint now = step.input.content(input.name, input.content, work);
        if (is_undisturbed(input.content, now)) continue;
        delivery.record.state = RecordState::unsettled;
        if (now.digest != input.content.digest) return &input;
    }
    return nullptr;
}

void Item::Context::seal(Work& work) {
    if (delivery.files.empty() && !planned.outputs.empty())
        throw std::runtime_error(step.tool.info.name + " wrote no output for it");
    scratch.reset();
    Record& record = delivery.record;
    for (InputRecord& dependency : record.dependencies) {
        // A survey took its signature before it read anything, so the next run sees any change since.
        if (dependency.name.text() == SurveyDependency::name) continue;
        // A tool may learn of a dependency only from the program that has already read it.
        const bool is_newer = status_of(step.dependencies.locate(dependency.name)).stamp.changed > started;
        const Fingerprint now = step.dependencies.current(dependency.name, dependency.content, work);
        if (is_newer || !is_undisturbed(dependency.content, now)) record.state = RecordState::unsettled;
    }
    record.message = result.message;
    record.details = result.details;
    record.findings = result.findings;
    for (const bool are_shared : {false, true}) {
        for (const auto& file : delivery.files) {
            if (is_shared_file(file->name(), file->digest()) != are_shared) continue;
            result.outputs.push_back(file->name().text());
            result.output_size += file->size();
        }
    }
}

const fs::path& Item::input() const { return context_.inputs.at(0); }
std::span<const fs::path> Item::inputs() const { return context_.inputs; }
const fs::path& Item::input_folder() const { return context_.step.input.path(); }
const fs::path& Item::working_folder() const { return context_.step.working_folder; }
const Workers& Item::workers() const { return context_.workers; }

Task<> Item::run_on_worker(std::string name, std::function<void(Work&)> function) {
    (co_await this_job()).set_status(name);
    const Bar bar = co_await progress(100, "%");
    const auto call = [&](Work& work) {
        const std::string doing = context_.describe_stage(name);
        const CrashNote note(&doing);
        context_.read_dependencies(work);
        function(work);
    };
    co_await with_work(call, &bar);
}

Task<> Item::write(std::string extension, std::function<void(Sink&)> writer) {
    return write(std::move(extension), [writer = std::move(writer)](Sink& sink, Work&) { writer(sink); });
}

Task<> Item::write(std::string extension, std::function<void(Sink&, Work&)> writer) {
    co_await run_on_worker("Writing",
                           [&](Work& work) { write_file(context_, mirror_of(context_, extension), writer, work); });
}

Task<> Item::write_as(std::string name, std::function<void(Sink&, Work&)> writer) {
    return run_on_worker("Writing", [this, name = std::move(name), writer = std::move(writer)](Work& work) {
        const Name output = output_name(name);
        if (const std::scoped_lock lock(context_.mutex); !context_.planned.settings->rename.empty()) {
            const Name& first = context_.names_before_rename.try_emplace(output, name).first->second;
            if (first != name) {
                throw std::runtime_error(std::format("rename gives both {} and {} the name {}; put {} in it",
                                                     first.text(), name, output.text(), name_mark));
            }
        }
        write_file(context_, output, writer, work);
    });
}

std::string Item::output_name(std::string name) const {
    const PlanItem& planned = context_.planned;
    const Name stem = context_.step.tool.plan ? Name(planned.stem) : first_name_of(planned).with_extension("");
    return renamed(std::move(name), planned.settings->rename, stem.leaf()).text();
}

std::string Item::write_shared(std::string_view folder, std::string_view extension, Bytes content, Work& work) {
    const Name name = Name(std::string(folder)).joined(shared_stem(digest_of(content)) + std::string(extension));
    write_file(context_, name, [&](Sink& sink, Work&) { sink.write(content); }, work);
    std::string upwards;
    for (Name above = mirror_of(context_, "").parent();; above = above.parent(), upwards += "../") {
        if (above.empty()) return upwards + name.text();
        if (name.is_within(above)) return upwards + name.text().substr(above.text().size() + 1);
    }
}

Task<> Item::add_memory(std::uint64_t bytes) {
    const std::uint64_t total = context_.allowance.total();
    context_.memory_bytes += bytes;
    if (context_.is_preview && context_.memory_bytes > total) {
        throw FileError(input(), std::format("would take about {} of memory, and a preview may take {}",
                                             size_text(context_.memory_bytes), size_text(total)));
    }
    // Two items that each kept their share while they waited for more would wait for ever.
    context_.memory.release();
    context_.memory = co_await context_.allowance.acquire(context_.memory_bytes);
}

Task<fs::path> Item::scratch_file(std::string extension) {
    fs::path file;
    co_await run_on_worker("Preparing", [&](Work&) {
        const StepFiles& step = context_.step;
        const Name mirror = mirror_of(context_, extension);
        const std::scoped_lock lock(context_.mutex);
        if (!context_.scratch) {
            const bool is_watched = step.tool.info.runs_foreign_code() && step.tool.writes && !context_.inputs.empty();
            context_.scratch = std::make_unique<ItemScratch>(step.staging, is_watched ? name_of(input()) : Name(),
                                                             step.output_folder / path_of(mirror.parent()));
        }
        // Programs often put their output's name inside it, so it must be the same in every run.
        file = context_.scratch->add_folder() / path_of(Name(mirror.leaf()));
    });
    co_return file;
}

Task<> Item::keep(fs::path scratch) {
    return run_on_worker("Writing", [this, scratch = std::move(scratch)](Work& work) {
        if (!context_.scratch) throw std::logic_error("keep() takes a path from scratch_file()");
        context_.scratch->is_finished = true;
        // A cancel would take a staged file with it, and this may be the only copy.
        if (context_.scratch->has_lost_its_input()) throw FileError(input(), "has gone");
        const Name folder = mirror_of(context_, "").parent();
        for (const auto& [file, name] : context_.scratch->files_in(scratch)) {
            stage_file(context_, folder / name, work, [&](StagedFile& staged) { staged.finish_from(file); });
        }
    });
}

void Item::depends_on(const fs::path& file) { add_dependency(context_, context_.step.dependencies.name_of_file(file)); }

void Item::depends_on_program(const std::string& word) {
    add_dependency(context_, context_.step.dependencies.name_of_program(word));
}

Survey& Item::survey(Work& work) {
    SurveyDependency& dependency = context_.step.survey;
    const Name name(SurveyDependency::name);
    const Fingerprint content = dependency.current(context_.planned.inputs, {}, work);
    const std::scoped_lock lock(context_.mutex);
    auto& known = context_.delivery.record.dependencies;
    if (std::ranges::count(known, name, &InputRecord::name) == 0) known.push_back({name, content});
    return dependency.survey();
}

void Item::detail(std::string name, Value value) {
    const std::scoped_lock lock(context_.mutex);
    auto& details = context_.result.details;
    std::erase_if(details, [&](const auto& earlier) { return earlier.first == name; });
    details.emplace_back(std::move(name), std::move(value));
}

void Item::note(std::string text) {
    const std::scoped_lock lock(context_.mutex);
    std::string& message = context_.result.message;
    message = message.empty() ? std::move(text) : message + (message.ends_with('.') ? " " : "; ") + text;
}

void Item::add(Finding finding) {
    const std::scoped_lock lock(context_.mutex);
    context_.result.findings.push_back(std::move(finding));
}

void Item::log(std::string_view text) {
    const std::scoped_lock lock(context_.mutex);
    std::string& log = context_.result.log;
    log += text;
    if (log.size() > log_limit) log.erase(0, log.size() - log_limit);
}

void Item::skip(std::string reason) {
    const std::scoped_lock lock(context_.mutex);
    context_.result.status = ItemStatus::skipped;
    context_.result.message = std::move(reason);
}

}  // namespace tw
