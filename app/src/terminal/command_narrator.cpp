#include "terminal/command_narrator.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <tuple>
#include <vector>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw {

bool CommandNarrator::has_discarded_edit() const {
    return result_ && std::ranges::any_of(result_->edits(), [](const auto& edit) {
               return edit->state == ProposedEdit::State::discarded;
           });
}

void CommandNarrator::tell() {
    for (; result_ && notes_told_ < result_->note_count(); ++notes_told_)
        screen_.print_lines(result_->note(notes_told_));
}

Task<> CommandNarrator::tell_edit(std::shared_ptr<const ProposedEdit> edit) {
    const Permit turn = co_await telling_.acquire();
    tell();
    screen_.print(edit->title + ": " + tally_of(edit->changes));
    co_await with_work([&, staged = edit->edit.lock()](Work& work) {
        for (const FileChange& change : edit->changes) {
            work.check();
            screen_.print(describe(change));
            if (change.kind == FileChange::Kind::remove || change.is_folder || !change.changes_content) continue;
            const Name& before = change.kind == FileChange::Kind::modify ? change.name : change.old_name;
            screen_.print_lines(unified_diff(staged->diff(change, work), before.text(), change.name.text()));
        }
    });
}

void CommandNarrator::on_step(const AnyJob& job, TimeSpan /*span*/) {
    const Question* question = job.question();
    if (question == nullptr) return;
    tell();
    screen_.print(question->text + " " + question->choices.at(question->safe_choice));
    job.answer(question->safe_choice);
}

void CommandNarrator::tell_end(const AnyJob& job) {
    if (!result_) return;
    tell();
    std::vector<const FileFinding*> findings(result_->finding_count());
    for (std::size_t index = 0; index < findings.size(); ++index) findings[index] = &result_->finding(index);
    std::ranges::stable_sort(
        findings, {}, [](const FileFinding* found) { return std::tie(found->file, found->finding.line.number); });
    for (const FileFinding* found : findings) screen_.print_error(finding_line(found->file, found->finding));

    const bool has_tally = !findings.empty() || !result_->edits().empty();
    const std::string tally = has_tally ? result_->tally() : "";
    const std::string_view state = job.state() == State::done ? "" : to_string(job.state());
    const std::string outcome =
        tally.empty() || state.empty() ? tally + std::string(state) : std::format("{}; {}", state, tally);
    if (!outcome.empty()) screen_.print(std::format("{}: {}", job.name(), outcome));
    if (has_discarded_edit() && job.state() == State::done) screen_.print_error("To apply the changes, add --yes.");
}

}  // namespace tw
