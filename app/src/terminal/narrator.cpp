#include "terminal/narrator.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <system_error>
#include <vector>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

constexpr std::array told_statuses{ItemStatus::done, ItemStatus::skipped, ItemStatus::failed};
constexpr std::size_t log_lines = 20;
constexpr std::size_t bar_width = 20;

std::string seconds_text(Duration duration) { return duration_text(std::chrono::duration<double>(duration).count()); }

std::vector<std::string_view> last_lines(std::string_view text, std::size_t most) {
    std::vector<std::string_view> lines;
    while (!text.empty() && lines.size() < most) {
        const std::size_t end = text.find_last_of("\r\n");
        const std::string_view line = text.substr(end + 1);
        if (!line.empty()) lines.insert(lines.begin(), line);
        text = text.substr(0, end == std::string_view::npos ? 0 : end);
    }
    return lines;
}

std::string cell_text(const Value& value, std::string_view column) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    if (whole == nullptr || *whole < 0) return printable(to_string(value));
    return column.ends_with("bytes") ? size_text(*whole) : with_commas(*whole);
}

/// With a line, the path is from the current folder, so that a text editor can follow it.
std::string file_of(const Batch& batch, const ItemResult& item, const Finding& finding) {
    if (finding.line == 0) return item.input;
    std::error_code unknown;
    const Name file = name_of(batch.input_folder()) / item.input;
    return file.relative_to(name_of(std::filesystem::current_path(unknown))).value_or(file).text();
}

std::string bar_text(const Progress& bar, Duration left) {
    const std::size_t filled = std::min(bar.done, bar.total) * bar_width / bar.total;
    const std::string line = std::format(" [{:-<{}}] {}/{}", std::string(filled, '#'), bar_width, with_commas(bar.done),
                                         with_commas(bar.total));
    return left >= std::chrono::seconds(1) ? line + "  " + seconds_text(left) + " left" : line;
}

std::string status_of(const AnyJob& job) {
    if (job.is_finished()) return {};
    const Progress bar = job.progress().value_or(Progress());
    return job.name() + (bar.total == 0 ? "" : bar_text(bar, job.time_left().value_or(Duration()))) + "  " +
           job.status();
}

}  // namespace

void Narrator::follow(AnyJob job, std::shared_ptr<Batch> batch, bool drops_untold) {
    if (!drops_untold) tell();
    followed_.remove_if([&](const Followed& earlier) { return batch->replaces(*earlier.batch); });
    followed_.push_back({std::move(job), std::move(batch)});
}

bool Narrator::is_following() const { return !std::ranges::all_of(followed_, &Followed::is_end_told); }

std::size_t Narrator::items_in_flight() const {
    std::size_t count = 0;
    for (const Followed& followed : followed_) count += followed.job.child_count();
    return count;
}

void Narrator::tell() {
    for (Followed& followed : followed_) {
        const Batch& batch = *followed.batch;
        for (std::size_t list = 0; list < told_statuses.size(); ++list) {
            const auto indices = batch.with_status(told_statuses[list]);
            for (std::size_t& told = followed.told[list]; told < indices.size(); ++told) {
                tell_item(batch, batch.item(indices[told]), told_statuses[list]);
            }
        }
        if (batch.state() != State::running && !std::exchange(followed.is_end_told, true)) tell_end(followed);
    }
    screen_.flush(status_line());
}

void Narrator::tell_item(const Batch& batch, const ItemResult& item, ItemStatus status) {
    if (item.status != status || item.is_left_to_later_step) return;
    const BatchRequest& request = batch.request();
    std::string text = item.input;
    if (status == ItemStatus::failed) {
        const auto cause = std::ranges::find(item.findings, item.message, &Finding::message);
        if (cause != item.findings.end()) text = place_of(file_of(batch, item, *cause), *cause);
        screen_.print_error(labelled("failed", text + ": " + item.message));
        for (const std::string_view line : last_lines(item.log, log_lines)) screen_.print_error(labelled("", line));
    } else if (request.run.dry_run) {
        screen_.print(labelled("to build", item.reason.empty() ? text : text + ": " + item.reason));
    } else if (!item.message.empty() || (!screen_.is_live() && request.tool->writes)) {
        if (!item.outputs.empty()) text += " -> " + item.outputs.front();
        if (item.outputs.size() > 1) text += std::format(" and {} more", item.outputs.size() - 1);
        screen_.print(labelled(to_string(status), item.message.empty() ? text : text + ": " + item.message));
    }
}

void Narrator::tell_end(const Followed& followed) {
    const Batch& batch = *followed.batch;
    std::vector<std::size_t> flagged(batch.with_findings().begin(), batch.with_findings().end());
    std::ranges::sort(flagged);
    for (const std::size_t index : flagged) {
        const ItemResult& item = batch.item(index);
        for (const Finding& finding : item.findings) {
            if (item.status == ItemStatus::failed && finding.message == item.message) continue;
            screen_.print_error(finding_line(file_of(batch, item, finding), finding));
        }
    }
    for (const std::string& output : batch.pruned()) {
        screen_.print(labelled(batch.request().run.dry_run ? "to prune" : "pruned", output));
    }
    for (const Summary& summary : batch.summaries()) tell_summary(summary);

    const std::string title = batch.request().title();
    for (const BatchNote& note : batch.notes()) {
        const std::string line = labelled(note.is_warning ? "warning" : "note", title + ": " + note.text);
        note.is_warning ? screen_.print_error(line) : screen_.print(line);
    }
    if (batch.state() == State::failed) {
        screen_.print_error(title + ": " + batch.error());
    } else {
        const char* verb = batch.state() == State::cancelled ? "stopped after " : "";
        screen_.print(std::format("{}: {} ({}{})", title, batch.tally(), verb, seconds_text(followed.job.wall_time())));
    }
}

void Narrator::tell_summary(const Summary& summary) {
    std::vector<std::vector<std::string>> table{summary.columns};
    for (const std::vector<Value>& row : summary.rows) {
        auto& cells = table.emplace_back(summary.columns.size());
        for (std::size_t column = 0; column < std::min(row.size(), cells.size()); ++column) {
            cells[column] = cell_text(row[column], summary.columns[column]);
        }
    }
    std::vector<std::size_t> widths(summary.columns.size());
    for (const auto& cells : table) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            widths[column] = std::max(widths[column], cells[column].size());
        }
    }
    screen_.print(summary.title);
    for (const auto& cells : table) {
        std::string line;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            line += column == 0 ? std::format("  {:<{}}", cells[column], widths[column] + 1)
                                : std::format(" {:>{}}", cells[column], widths[column] + 1);
        }
        screen_.print(line);
    }
}

std::string Narrator::status_line() const {
    if (!screen_.is_live()) return {};
    if (!is_following()) return status_of(other_job_);
    auto running = followed_ | std::views::filter([](const Followed& followed) { return !followed.is_end_told; });
    Progress all;
    Duration left{};
    for (const Followed& followed : running) {
        const Progress progress = followed.job.progress().value_or(Progress());
        all.done += progress.done;
        all.total += progress.total;
        left = std::max(left, followed.job.time_left().value_or(Duration()));
    }
    const Followed& first = running.front();
    const auto count = std::ranges::distance(running);
    std::string line = count == 1 ? first.batch->request().title() : counted(count, "step");
    if (all.total == 0) return line + "  " + first.job.status();

    line += bar_text(all, left);
    for (const AnyJob& item : first.job.children(1)) line += "  " + item.name() + ": " + item.status();
    return line;
}

}  // namespace tw
