#include "model/job_text.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/script/stack.hpp>

#include "model/item_text.hpp"
#include "model/job_list.hpp"

namespace tw::ui {
namespace {

void append(std::string& line, std::string_view part) {
    if (part.empty()) return;
    if (!line.empty()) line += ", ";
    line += part;
}

/// A wait is left out where the rest of the row already tells it.
bool shows_its_wait(const JobView& job, std::string_view line) {
    if (job.state() == State::cancelling) return job.waiting_on() == "its clean-up";
    if (job.state() != State::waiting) return false;
    if (line.empty()) return true;
    return job.kind() != JobKind::watcher && job.child_count() == 0 && job.question() == nullptr &&
           !line.starts_with("Waiting");
}

std::string progress_text(const Progress& bar) {
    if (bar.units == "%") return std::format("{:.0f} %", bar.fraction * 100);
    std::string line = with_commas(bar.done);
    if (bar.total != 0) line += " of " + with_commas(bar.total);
    return bar.units.empty() ? line : line + " " + bar.units;
}

/// " in Cook textures and 2 more steps", for those with failed items.
std::string failing_steps(Batches batches) {
    const auto has_failures = [](const auto& batch) { return batch->count(ItemStatus::failed) != 0; };
    const auto first = std::ranges::find_if(batches, has_failures);
    const std::size_t others = std::count_if(first + 1, batches.end(), has_failures);
    return " in " + (*first)->request().title() + (others == 0 ? "" : " and " + counted(others, "more step"));
}

std::string tally_of(const JobView& job, Batches batches) {
    std::string line;
    if (batches.size() == 1) {
        const Batch& batch = *batches.front();
        line = (batch.request().run.dry_run ? "Dry run: " : "") + batch.tally();
        if (is_clean_check(batch)) append(line, "no problems found");
        if (batch.count(ItemStatus::failed) != 0) line = step_prefix(job, batch) + line;
    } else {
        using enum ItemStatus;
        line = counted(batches.size(), "step");
        for (const ItemStatus status : {done, fresh, skipped, failed, cancelled}) {
            const std::size_t count = count_items(batches, status);
            if (count != 0) append(line, std::format("{} {}", with_commas(count), to_string(status)));
            if (count != 0 && status == failed) line += failing_steps(batches);
        }
    }
    std::size_t flagged = 0;
    for (const auto& batch : batches) flagged += batch->with_findings().size();
    if (flagged != 0) append(line, with_commas(flagged) + " with findings");
    // A job that goes on, as a watch does, has no error of its own to tell of these.
    for (const auto& batch : batches) {
        if (batch->state() == State::failed) return line + "; " + step_prefix(job, *batch) + batch->error();
    }
    if (const std::string warning = warning_of(batches); !warning.empty()) line += "; " + warning;
    return line;
}

}  // namespace

std::string warning_of(Batches batches) {
    for (const auto& batch : batches) {
        const std::string step = batches.size() > 1 ? batch->request().title() + ": " : "";
        const auto warning = std::ranges::find_if(batch->notes(), &BatchNote::is_warning);
        if (warning != batch->notes().end()) return step + warning->text;
        if (batch->size() != 0 || batch->state() != State::done || !batch->pruned().empty()) continue;
        return step + (batch->notes().empty() ? "the input is empty" : batch->notes().front().text);
    }
    return {};
}

std::string step_prefix(const JobView& job, const Batch& batch) {
    const std::string title = batch.request().title();
    return title == job.name() ? "" : title + ": ";
}

std::string summary_of(const JobView& job, Batches batches) {
    if (job.state() == State::failed) {
        const std::string message = message_of(job.error());
        const auto step = std::ranges::find_if(batches, [&](const auto& batch) { return batch->error() == message; });
        return step == batches.end() ? message : step_prefix(job, **step) + message;
    }
    const std::optional<Progress> bar = job.progress();
    const bool between_builds =
        job.kind() == JobKind::watcher && job.state() == State::waiting && !job.status().starts_with("Held");
    if (!batches.empty() && (job.is_finished() || between_builds)) return tally_of(job, batches);

    std::string line = job.status();
    if (job.state() == State::done && !line.empty()) return line;
    if (bar && (bar->done != 0 || (bar->total != 0 && bar->units != "%"))) append(line, progress_text(*bar));
    if (const std::size_t failed = count_items(batches, ItemStatus::failed))
        append(line, with_commas(failed) + " failed");
    if (shows_its_wait(job, line)) append(line, (line.empty() ? "Waits for " : "waits for ") + job.waiting_on());
    return line;
}

std::string time_of(const JobView& job) {
    if (job.is_finished()) return time_text(job.wall_time());
    const std::optional<Duration> left = job.time_left();
    if (!left || job.state() == State::cancelling) return {};
    const double seconds = std::max(1.0, std::ceil(std::chrono::duration<double>(*left).count()));
    return seconds < 60 ? std::format("{:.0f} s left", seconds) : duration_text(seconds) + " left";
}

double fraction_of(const JobView& job) {
    if (job.state() == State::done) return 1;
    const std::optional<Progress> bar = job.progress();
    return bar && bar->total != 0 ? bar->fraction : -1;
}

std::string failure_text(const JobView& job) {
    const std::string traceback = traceback_in(job.error());
    return traceback.empty() ? describe_failure(job)
                             : std::format("{} failed: {}\n{}", job.name(), message_of(job.error()), traceback);
}

std::string label_of(const Command& command) {
    return std::string(command.title()) + (command.parameters.empty() ? "" : "…");
}

std::string time_text(Duration duration) { return duration_text(std::chrono::duration<double>(duration).count()); }

std::string capitalised(std::string_view words) {
    std::string text(words);
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] -= 'a' - 'A';
    return text;
}

}  // namespace tw::ui
