#include "command/command_run.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <format>
#include <stdexcept>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/command_context.hpp>
#include <tickwork/tool/project_files.hpp>
#include <tickwork/tool/undo.hpp>

#include "run/build_run.hpp"

namespace tw {

namespace fs = std::filesystem;

struct CommandContext::State {
    /// The result has a count of its own, so that a weak pointer to it tells when its review is over.
    std::shared_ptr<Edit> close(const Edit& edit) {
        const auto open = std::ranges::find(open_edits, &edit, &std::shared_ptr<Edit>::get);
        if (open == open_edits.end())
            throw std::logic_error("an edit comes from edit(), and is applied or dropped once");
        const std::shared_ptr<Edit> owned = closed_edits.emplace_back(std::move(*open));
        open_edits.erase(open);
        return {owned.get(), [owned](Edit* /*edit*/) {}};
    }

    Engine engine;
    std::shared_ptr<Engine::Shared> shared;
    std::shared_ptr<CommandResult> result;
    Held<std::deque<std::vector<fs::path>>> lists{shared->workers, {}};
    std::vector<std::shared_ptr<Edit>> open_edits;
    std::vector<std::shared_ptr<Edit>> closed_edits;
};

namespace {

/// How long a worker stays with `for_each_file` before a pause, or another job's work, gets its turn.
constexpr std::chrono::milliseconds longest_turn{20};

/// Whoever lets go of it last, a worker frees it.
template <class T, class... Arguments>
std::shared_ptr<T> share(const Workers& workers, Arguments&&... arguments) {
    return {new T(std::forward<Arguments>(arguments)...),
            [workers](T* value) { workers.dispose(std::unique_ptr<T>(value)); }};
}

std::string name_in(const fs::path& project, const fs::path& path) {
    const Name full = name_of(tidy(project / path));
    return full.relative_to(name_of(project)).value_or(full).text();
}

/// The workers take the files from one list, in its order.
struct FileLoop {
    const CommandRequest& request;
    CommandContext::Files files;
    const std::function<void(const fs::path&)>& function;
    const Bar& bar;
    std::atomic<std::size_t> next = 0;

    void visit(const fs::path& file) const try {
        const std::string doing = request.command->info.name + ", on " + name_of(file).text();
        const CrashNote note(&doing);
        function(file);
        bar.advance();
    } catch (const FileError&) {
        throw;
    } catch (const Stopped&) {
        throw;
    } catch (const std::exception& error) {
        throw FileError(file, error.what());
    }

    Task<> take_turns() {
        const AnyJob job = co_await this_job();
        for (std::size_t index = next++; index < files.size();) {
            job.set_name(name_in(request.project, files[index]));
            co_await with_work([&](Work& work) {
                const auto end = std::chrono::steady_clock::now() + longest_turn;
                do {
                    work.check();
                    visit(files[index]);
                    index = next++;
                } while (index < files.size() && std::chrono::steady_clock::now() < end);
            });
        }
    }
};

/// Runs `function(Work&)` on a worker, under `status` in the job's row.
template <class F>
Task<> under_status(std::string status, F function) {
    const AnyJob job = co_await this_job();
    job.set_status(std::move(status));
    const Bar bar = co_await progress(100, "%");
    co_await with_work(std::move(function), &bar);
    job.set_status({});
}

}  // namespace

const fs::path& CommandContext::project() const { return request().project; }
const CommandRequest& CommandContext::request() const { return state_.result->request(); }

Task<CommandContext::Files> CommandContext::selection() {
    auto& list = state_.lists->emplace_back();
    co_await under_status("Listing the selection", [&](Work& work) { list = selected_files(request(), work); });
    co_return Files(list);
}

Task<CommandContext::Files> CommandContext::files(std::string glob) {
    auto& list = state_.lists->emplace_back();
    co_await under_status("Listing files", [&](Work& work) { list = matching_files(project(), glob, work); });
    co_return Files(list);
}

Task<> CommandContext::visit_files(Files files, std::function<void(const fs::path&)> function) {
    const Bar bar = co_await progress(files.size(), "files");
    const auto leaves_children_out = bar.part(0);
    FileLoop loop{request(), files, function, bar};
    std::vector<Task<>> parts(std::min(files.size(), state_.shared->workers.size()));
    for (Task<>& part : parts) part = loop.take_turns();
    co_await when_all(std::move(parts));
}

Edit& CommandContext::edit(std::string title) {
    return *state_.open_edits.emplace_back(share<Edit>(state_.shared->workers, project(), std::move(title)));
}

void CommandContext::drop(Edit& edit) { state_.close(edit); }

Task<bool> CommandContext::apply(Edit& edit) {
    const std::shared_ptr<Edit> owned = state_.close(edit);
    const auto proposed = share<ProposedEdit>(state_.shared->workers);
    proposed->title = edit.title();
    proposed->edit = owned;
    co_await on_worker([&] { proposed->changes = edit.changes(); });
    if (proposed->changes.empty()) {
        note("Nothing to change");
        co_return true;
    }
    {
        const std::scoped_lock lock(state_.result->mutex_);
        state_.result->edits_.push_back(proposed);
    }
    const AnyJob job = co_await this_job();
    if (const auto& show = state_.shared->options.on_edit) co_await show(job, proposed);
    if (request().dry_run) {
        proposed->state = ProposedEdit::State::dry_run;
        co_return false;
    }
    if (!request().yes) {
        std::string question =
            std::format("{}: apply the changes to {}?", edit.title(), counted(proposed->changes.size(), "file"));
        std::vector<std::string> choices{"Discard", "Apply"};
        if (co_await ask(std::move(question), std::move(choices), discard_edit) != apply_edit) {
            proposed->state = ProposedEdit::State::discarded;
            co_return false;
        }
    }
    // The state is set on the worker, so that a late cancel can't disown the changes.
    co_await under_status("Applying", [&](Work& work) {
        edit.apply(work);
        proposed->state = ProposedEdit::State::applied;
    });
    co_return true;
}

Task<bool> CommandContext::confirm(std::string question) {
    if (request().yes) {
        note(question + " Yes");
        co_return true;
    }
    std::vector<std::string> choices{"No", "Yes"};
    co_return co_await ask(std::move(question), std::move(choices)) == 1;
}

void CommandContext::note(std::string text) {
    const std::scoped_lock lock(state_.result->mutex_);
    state_.result->notes_.push_back(std::move(text));
}

void CommandContext::add(const fs::path& file, Finding finding) {
    FileFinding found{name_in(project(), file), std::move(finding)};
    CommandResult& result = *state_.result;
    const std::scoped_lock lock(result.mutex_);
    if (found.finding.severity == Finding::Severity::error) ++result.errors_;
    result.findings_.push_back(std::move(found));
}

void CommandContext::reveal(const fs::path& path) {
    if (const auto& show = state_.shared->options.on_reveal) show(tidy(project() / path));
}

Task<ToolRef> CommandContext::tool(std::string name) const { return current_tool(*state_.shared, std::move(name)); }

Task<std::shared_ptr<Batch>> CommandContext::run(std::string tool, fs::path input, fs::path output, Values values) {
    BatchRequest request{.input = std::move(input), .output = std::move(output), .values = std::move(values)};
    request.tool = co_await this->tool(std::move(tool));
    co_return co_await run(std::move(request));
}

Task<std::shared_ptr<Batch>> CommandContext::run(BatchRequest request) {
    for (fs::path* path : {&request.input, &request.output}) {
        if (!path->empty()) *path = tidy(project() / *path);
    }
    request.working_folder = tidy(project() / request.working_folder);
    request.run.dry_run = request.run.dry_run || this->request().dry_run;
    const auto as_child = [&]() -> Task<std::shared_ptr<Batch>> {
        (co_await this_job()).set_name(request.title());
        co_return co_await state_.engine.run(std::move(request));
    };
    co_return std::get<0>(co_await when_all(as_child));
}

Task<std::shared_ptr<const CommandResult>> perform_command(Engine engine, std::shared_ptr<Engine::Shared> shared,
                                                           CommandRequest request) {
    validate(request);
    const Command& command = *request.command;
    const std::any options = command.make_options(with_full_paths(command.parameters, request.values, request.project));
    const auto result = share<CommandResult>(shared->workers, std::move(request));
    const AnyJob job = co_await this_job();
    if (shared->options.on_command) shared->options.on_command(job, result);

    CommandContext::State state{std::move(engine), std::move(shared), result};
    CommandContext context(state);
    // An undo has to know which way an edit was settled, so it does that itself.
    if (command.info.name != "undo") {
        const auto settle = [&](Work& work) { return settle_edits_around({context.project()}, work); };
        for (std::string& note : co_await with_work(settle)) context.note(std::move(note));
    }
    co_await command.body(options, context);
    for (const std::shared_ptr<Edit>& edit : state.open_edits) {
        if (co_await on_worker([&] { return edit->changes().empty(); })) continue;
        context.note(std::format("'{}' was staged, and the command ended without applying it", edit->title()));
    }
    if (result->error_count() != 0) throw CommandFailed(result->tally());
    job.set_status(result->tally());
    co_return result;
}

}  // namespace tw
