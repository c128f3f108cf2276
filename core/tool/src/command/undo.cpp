#include <tickwork/tool/undo.hpp>

#include <chrono>
#include <format>
#include <memory>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/command_context.hpp>

namespace tw {
namespace {

std::string describe(const PastEdit& edit) { return std::format("'{}' ({})", edit.title, counted(edit.files, "file")); }

Task<> undo(const std::optional<PastEdit>& expected, CommandContext& context) {
    if (const auto settled = co_await with_work([&](Work& work) { return settle_edits(context.project(), work); })) {
        context.note(settled->describe());
        // That was the edit to take back. Going on would take an older one too.
        if (!settled->is_applied) co_return;
    }
    if (context.request().dry_run) {
        co_await with_work([&](Work& work) {
            const UndoPreview preview = preview_undo(context.project(), work);
            for (const FileChange& change : preview.changes) context.note(describe(change));
            context.note("It would undo " + describe(preview.edit));
        });
        co_return;
    }
    if (expected && !context.request().yes) {
        const std::chrono::duration<double> age = std::chrono::system_clock::now() - expected->time;
        std::string question = std::format("Undo {}, from {} ago?", describe(*expected), duration_text(age.count()));
        if (!co_await context.confirm(std::move(question))) {
            context.note("Nothing was undone");
            co_return;
        }
    }
    const Bar bar = co_await progress(100, "%");
    // The note is made on the worker, so that a late cancel can't disown the undo.
    co_await with_work(
        [&](Work& work) { context.note("Undid " + describe(undo_last_edit(context.project(), work, expected))); },
        &bar);
}

}  // namespace

CommandRef undo_command(std::optional<PastEdit> expected) {
    const CommandInfo info{.name = "undo",
                           .menu = "Undo",
                           .help = "Restores the files of a project's last edit.",
                           .selection = SelectionUse::none};
    auto body = [expected = std::move(expected)](CommandContext& context) { return undo(expected, context); };
    return std::make_shared<Command>(CommandOf(info).run(std::move(body))).get();
}

}  // namespace tw
