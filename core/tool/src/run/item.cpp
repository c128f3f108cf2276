#include <tickwork/tool/item.hpp>

#include <algorithm>
#include <stdexcept>

#include "run/item_context.hpp"
#include "run/pool_work.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Of a longer log, the end is kept.
constexpr std::size_t log_limit = 64 << 10;

/// Makes an output with `fill`, on a worker.
void stage_file(Item::Context& context, std::string name, Work& work, const std::function<void(StagedFile&)>& fill) {
    if (!context.site.tool.writes) throw std::logic_error("a tool that writes must declare output() or plan()");
    if (!is_output_name(name)) throw std::runtime_error("'" + name + "' is not a name inside the output folder");
    auto file =
        std::make_unique<StagedFile>(context.site.places.output, std::move(name), context.site.free_path(), work);
    fill(*file);
    const std::scoped_lock lock(context.mutex);
    auto& files = context.delivery.files;
    std::erase_if(files, [&](const auto& earlier) { return earlier->name() == file->name(); });
    files.push_back(std::move(file));
}

std::string mirror_of(const Item::Context& context, std::string_view extension) {
    const PlannedItem& planned = context.planned;
    return mirror_name(planned.inputs.empty() ? planned.name : planned.inputs.front(), extension);
}

/// Whether the file was left alone between the two fingerprints. A write that was undone counts as a change.
bool is_undisturbed(Fingerprint& before, const Fingerprint& after) {
    if (before.digest != after.digest || before.stamp.modified != after.stamp.modified) return false;
    before = after;
    return true;
}

}  // namespace

Item::Context::Context(Site& its_site, const PlannedItem& its_plan, Workers its_workers)
    : site(its_site), planned(its_plan), workers(std::move(its_workers)) {
    result.input = planned.name;
}

Item::Context::~Context() {
    if (!delivery.files.empty()) workers.dispose(std::move(delivery));
    if (!scratch.empty()) workers.dispose(std::move(scratch));
    if (inputs.size() > 1) workers.dispose(std::move(inputs));
}

std::uint64_t Item::Context::begin(Work& work) {
    started = stamp_time();
    stop = work.stop_token();
    inputs.reserve(planned.inputs.size());
    for (const std::string& name : planned.inputs) inputs.push_back(site.places.input_folder / name);

    auto& records = delivery.record.inputs;
    records.resize(inputs.size());
    const auto read = [&](std::size_t index) {
        const std::string& name = planned.inputs[index];
        const bool is_recorded = site.tool.writes;
        records[index] = {
            name, is_recorded ? site.input.fingerprint(name, work) : Fingerprint{site.input.status(name).stamp}};
    };
    work.for_range(records.size(), read);
    for (const InputRecord& record : records) result.input_size += record.content.stamp.size;
    return site.tool.memory ? site.tool.memory(site.options, inputs) : 0;
}

void Item::Context::read_dependencies(Work& work) {
    const std::scoped_lock lock(mutex);
    auto& known = delivery.record.dependencies;
    for (const fs::path& file : std::exchange(unread_dependencies, {})) {
        std::string name = site.dependencies.name_of((site.places.working_folder / file).lexically_normal());
        if (std::ranges::count(known, name, &InputRecord::name) > 0) continue;
        const Fingerprint content = site.dependencies.current(name, {}, work);
        known.push_back({std::move(name), content});
    }
}

void Item::Context::seal(Work& work) {
    read_dependencies(work);
    scratch.clear();
    Record& record = delivery.record;
    for (InputRecord& input : record.inputs) {
        const Fingerprint now = current_content(site.input, input.name, input.content, work);
        if (!is_undisturbed(input.content, now)) record.is_settled = false;
    }
    for (InputRecord& dependency : record.dependencies) {
        // A tool may learn of a dependency only from the program that has already read it.
        const bool is_newer = site.input.status(dependency.name).stamp.changed > started;
        const Fingerprint now = site.dependencies.current(dependency.name, dependency.content, work);
        if (is_newer || !is_undisturbed(dependency.content, now)) record.is_settled = false;
    }
    record.message = result.message;
    record.details = result.details;
    record.findings = result.findings;
    for (const auto& file : delivery.files) {
        result.outputs.push_back(file->name());
        result.output_size += file->size();
    }
}

const fs::path& Item::input() const { return context_.inputs.at(0); }
std::span<const fs::path> Item::inputs() const { return context_.inputs; }
const fs::path& Item::input_folder() const { return context_.site.places.input_folder; }
const fs::path& Item::working_folder() const { return context_.site.places.working_folder; }
const Workers& Item::workers() const { return context_.workers; }

Task<> Item::run_on_worker(std::string name, std::function<void(Work&)> function) {
    (co_await this_job()).set_status(std::move(name));
    const Bar bar = co_await progress(PoolWork::bar_total, "%");
    const auto call = [&](Work& work) {
        context_.read_dependencies(work);
        function(work);
    };
    co_await with_work(context_.workers, call, &bar);
}

Task<> Item::write(std::string extension, std::function<void(Sink&)> writer) {
    return write(std::move(extension), [writer = std::move(writer)](Sink& sink, Work&) { writer(sink); });
}

Task<> Item::write(std::string extension, std::function<void(Sink&, Work&)> writer) {
    co_await write_as(mirror_of(context_, extension), std::move(writer));
}

Task<> Item::write_as(std::string name, std::function<void(Sink&, Work&)> writer) {
    return run_on_worker("Writing", [this, name = std::move(name), writer = std::move(writer)](Work& work) {
        stage_file(context_, name, work, [&](StagedFile& file) {
            writer(file, work);
            file.finish();
        });
    });
}

Task<fs::path> Item::scratch_file(std::string extension) {
    fs::path file;
    co_await run_on_worker("Preparing", [&](Work&) {
        const fs::path& staging = context_.site.staging;
        ScratchFolder folder(staging.empty() ? fs::temp_directory_path() : staging, "tickwork-");
        // Programs often put their output's name inside it, so it must be the same in every run.
        file = folder.path() / fs::path(mirror_of(context_, extension)).filename();
        const std::scoped_lock lock(context_.mutex);
        context_.scratch.push_back(std::move(folder));
    });
    co_return file;
}

Task<> Item::keep(fs::path scratch) {
    return run_on_worker("Writing", [this, scratch = std::move(scratch)](Work& work) {
        const fs::path name = fs::path(mirror_of(context_, "")).replace_filename(scratch.filename());
        stage_file(context_, name.string(), work, [&](StagedFile& file) { file.finish_from(scratch); });
    });
}

void Item::depends_on(const fs::path& file) {
    if (!context_.site.tool.writes) return;
    {
        const std::scoped_lock lock(context_.mutex);
        context_.unread_dependencies.push_back(file);
    }
    if (std::this_thread::get_id() == context_.runner_thread) return;
    Work work(context_.stop);
    context_.read_dependencies(work);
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
