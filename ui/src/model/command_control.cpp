#include "model/command_control.hpp"

#include <algorithm>
#include <memory>

#include <tickwork/tool/undo.hpp>
#include <tickwork/tool/with_work.hpp>

#include "model/file_commands.hpp"

namespace tw::ui {

void CommandControl::choose(const Command& command, std::vector<Name> selection) {
    if (command.info.selection == SelectionUse::none) selection.clear();
    CommandRequest request{.command = &command, .project = paths_.project(), .selection = std::move(selection)};
    if (command.parameters.empty()) return run(std::move(request));
    navigation_.command_to_open = std::move(request);
}

void CommandControl::run(CommandRequest request) {
    const auto shared = std::make_shared<const CommandRequest>(std::move(request));
    jobs_.start({.name = std::string(shared->command->title())}, [this, shared]() -> Task<> {
        CommandRequest now = *shared;
        // Run again takes a script as it has been saved since.
        if (now.command->info.is_script && now.project != paths_.project()) {
            throw UsageError(now.command->info.name + " is a script of " + now.project.string() +
                             ": open that project to run it");
        }
        const Command* latest = now.command->info.is_script ? commands_->find(now.command->info.name) : &*now.command;
        if (latest == nullptr) throw UsageError(now.command->info.name + " is no longer loaded: see the Scripts tab");
        now.command = latest;
        co_await jobs_.engine().command(std::move(now));
    });
}

void CommandControl::start(const std::string& name, std::vector<Name> selection, Values values) {
    const Command* command = commands_ != nullptr ? commands_->find(name) : nullptr;
    if (command == nullptr)
        throw UsageError(
            unknown_name("command", name, commands_ != nullptr ? commands_->names() : std::vector<std::string>()));
    if (command->info.selection == SelectionUse::none) selection.clear();
    CommandRequest request{command, paths_.project(), std::move(selection), std::move(values)};
    const auto is_lacking = [&](const Parameter& parameter) {
        return parameter.about.required && !request.values.contains(parameter.name);
    };
    if (std::ranges::none_of(command->parameters, is_lacking)) return run(std::move(request));
    navigation_.command_to_open = std::move(request);
}

void CommandControl::update() {
    const bool has_moved = std::exchange(project_, paths_.project()) != paths_.project();
    if (has_moved) last_edit_.reset();
    const std::size_t ended = jobs_.list().commands_ended();
    if (std::exchange(commands_ended_, ended) != ended || has_moved) refresh_history();
}

void CommandControl::refresh_history() {
    reading_.cancel();
    if (project_.empty()) return;
    reading_ = jobs_.chore(
        "Read the edits", "An edit that was cut off can't be settled", [this, project = project_]() -> Task<> {
            for (std::string& note :
                 co_await with_work([&](Work& work) { return settle_edits_around({project}, work); })) {
                toasts_.tell(LogLevel::warning, "An edit was cut off", std::move(note));
            }
            const std::vector<PastEdit> history = co_await on_worker([&] { return edit_history(project); });
            last_edit_ = history.empty() ? std::nullopt : std::optional(history.front());
        });
}

void CommandControl::undo() {
    if (!last_edit_) return;
    // A slip of the hand must not take back last week's work, so an edit from before this start needs a yes.
    const CommandRequest request{
        .command = undo_command(last_edit_), .project = project_, .yes = last_edit_->time >= started_};
    undoing_ = run_once("Undo " + last_edit_->title, request);
}

AnyJob CommandControl::rename(Name file, std::string new_name) {
    const CommandRef command = rename_command(file, std::move(new_name));
    return run_once(command->info.help,
                    {.command = command, .project = paths_.project(), .selection = {std::move(file)}, .yes = true});
}

AnyJob CommandControl::remove(std::vector<Name> files) {
    const CommandRef command = delete_command(files);
    return run_once(command->info.help,
                    {.command = command, .project = paths_.project(), .selection = std::move(files), .yes = true});
}

AnyJob CommandControl::run_once(std::string title, CommandRequest request) {
    const auto shared = std::make_shared<CommandRequest>(std::move(request));
    AnyJob job = jobs_.start({.name = std::move(title)},
                             [this, shared]() -> Task<> { co_await jobs_.engine().command(std::move(*shared)); });
    jobs_.list().list(job).restart = nullptr;
    return job;
}

}  // namespace tw::ui
