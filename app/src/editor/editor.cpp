#include "editor/editor.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <format>

#include <tickwork/platform/crash.hpp>
#include <tickwork/platform/machine.hpp>
#include <tickwork/platform/process.hpp>
#include <tickwork/platform/terminal.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/ui/shell.hpp>

#include "catalogs.hpp"
#include "editor/editor_log.hpp"
#include "editor/fallback_fonts.hpp"
#include "editor/frame_loop.hpp"
#include "editor/window.hpp"
#include "exit_status.hpp"
#include "preview/gl_previews.hpp"
#include "terminal/screen.hpp"
#include "trace.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;

constexpr Duration patience_with_own_jobs = 100ms;
constexpr std::size_t recent_spans = 20'000;

/// Takes a copy, so that the trace goes on growing while a worker writes it.
Task<> write_trace(Trace trace, std::filesystem::path file) {
    co_await on_worker([&] { trace.write(file); });
}

Task<> start_other_program(std::function<void()> start) {
    // Not a worker: this may last as long as that program, which would also inherit a worker's low priority.
    const Event<std::exception_ptr> ended;
    std::thread([ended, start = std::move(start)] {
        try {
            start();
            ended.set(nullptr);
        } catch (const std::exception&) {
            ended.set(std::current_exception());
        }
    }).detach();
    if (const std::exception_ptr error = co_await ended) std::rethrow_exception(error);
}

Task<> open_outside(std::filesystem::path path) {
    return start_other_program([path = std::move(path)] { open_with_desktop(path); });
}

Task<> edit_text(std::filesystem::path file, std::uint32_t line, std::vector<std::string> editor) {
    return start_other_program(
        [file = std::move(file), line, editor = std::move(editor)] { open_in_text_editor(file, line, editor); });
}

/// With TICKWORK_LIST_WIDGETS set, the editor prints what it shows whenever that changes, for a test that drives it:
/// a line for each widget, with its rectangle, whether it is enabled and its path, and then an empty line.
class WidgetPrinter {
public:
    explicit WidgetPrinter(ui::Context& context) : context_(context) { context.record_widgets(); }

    void print() {
        std::string lines;
        for (auto [path, min, max, enabled] : context_.widgets()) {
            std::ranges::replace(path, '\n', ' ');
            lines += std::format("{:.0f} {:.0f} {:.0f} {:.0f} {:d} {}\n", min.x, min.y, max.x, max.y, enabled, path);
        }
        lines += '\n';
        if (std::exchange(printed_, lines) == lines) return;
        std::fwrite(lines.data(), 1, lines.size(), stdout);
        std::fflush(stdout);
    }

private:
    ui::Context& context_;
    std::string printed_;
};

/// The parts of a running editor. Each may use those above it for as long as it lives.
class Editor {
public:
    Editor(const Host& host, const EditorLaunch& launch);

    void run();
    /// Cancels every job. Returns false if one is still there when its time is up.
    bool close();

private:
    [[nodiscard]] RunnerOptions runner_options();
    [[nodiscard]] ui::ShellOptions shell_options();
    void subscribe(const std::function<void(EditorContext&)>& update);
    void after_frame();

    const Host& host_;
    const EditorLaunch& launch_;
    Event<> interrupted_;
    Interrupts interrupts_{[this] { interrupted_.set(); }, exit_cancelled};
    UserFolders folders_ = user_folders();
    ui::StoredSettings stored_ = ui::load_settings(folders_.config / "settings.json");
    Window window_{{stored_.values.window_width, stored_.values.window_height}};
    std::filesystem::path log_file_ = folders_.state / "tickwork.log";
    EditorLog log_{log_file_, [this] { window_.wake(); }};
    /// Only wakes the window at an interrupt. On the main runner, that wait would be work that never ends.
    Runner doorbell_{{.wake = [this] { window_.wake(); }}};
    Trace own_trace_{recent_spans};
    Trace& trace_ = launch_.trace != nullptr ? *launch_.trace : own_trace_;
    Runner runner_{runner_options()};
    std::unique_ptr<Previews> previews_ = make_gl_previews(runner_);
    FallbackFonts fonts_{runner_};
    Catalogs catalogs_{host_, runner_, stored_.values.python,
                       [this](JobId job, std::string_view lines) { log_.book().add(ui::LogLevel::info, job, lines); }};
    ui::Shell shell_{runner_, catalogs_.tools, *previews_, log_.book(), shell_options()};
    EditorContext context_{
        runner_,
        shell_.engine(),
        catalogs_.tools,
        shell_.project(),
        [this] { return shell_.selection(); },
        [this](const std::filesystem::path& path) { shell_.reveal(path); },
        [this](const std::string& command, Values values) { shell_.start_command(command, std::move(values)); }};
    FrameLoop loop_{window_, runner_, shell_, trace_, [this] { after_frame(); }};
    std::optional<WidgetPrinter> printer_;
};

Editor::Editor(const Host& host, const EditorLaunch& launch) : host_(host), launch_(launch) {
    log_crashes_to(log_file_);
    runner_.add_observer(trace_);
    for (const auto& update : host_.updates) subscribe(update);
    if (environment_variable("TICKWORK_LIST_WIDGETS")) printer_.emplace(window_.context());
    doorbell_.start("Wait for an interrupt", [this]() -> Task<> { co_await interrupted_; });
    doorbell_.update(1ms);
}

RunnerOptions Editor::runner_options() {
    return {.workers = launch_.workers,
            .wake = [this] { window_.wake(); },
            .prepare_worker =
                [this](std::size_t worker) { prepare_worker_thread(worker, worker < runner_.workers().size()); },
            // The shell logs failures, under their jobs.
            .report_failure = [](const JobView& /*job*/) {},
            .watchdog = 1s,
            // Also to the terminal, since a frozen window can't show its Console.
            .warn =
                [this](JobId job, const std::string& message) {
                    log_.book().add(ui::LogLevel::warning, job, message);
                    std::fprintf(stderr, "%s\n", printable(message).c_str());
                }};
}

ui::ShellOptions Editor::shell_options() {
    std::error_code gone;
    const std::filesystem::path here = std::filesystem::current_path(gone);
    ui::ShellOptions options{.desktop = {.home = folders_.home,
                                         .working_folder = gone ? folders_.home : here,
                                         .sample_folder = folders_.data / "Sample project",
                                         .log_folder = folders_.state,
                                         .open_outside = open_outside,
                                         .edit_text = edit_text},
                             .settings = stored_,
                             .listeners = launch_.listeners,
                             .commands = &catalogs_.commands,
                             .scripts = catalogs_.scripts ? &*catalogs_.scripts : nullptr,
                             .program = host_.name,
                             .title = host_.title};
    options.desktop.export_trace = [this](std::filesystem::path file) { return write_trace(trace_, std::move(file)); };
    for (const Panel& panel : host_.panels)
        options.panels.push_back({panel.title, [this, &panel] { panel.draw(context_); }, panel.is_beside_assets});
    if (host_.sample) {
        options.create_sample = host_.sample->create;
        options.sample_batch = host_.sample->batch;
    }
    return options;
}

void Editor::subscribe(const std::function<void(EditorContext&)>& update) {
    loop_.subscribe([this, &update] {
        try {
            update(context_);
            return true;
        } catch (const std::exception& error) {
            log_.book().add(ui::LogLevel::error, 0,
                            std::string("An update callback failed and was removed: ") + error.what());
            return false;
        }
    });
}

void Editor::after_frame() {
    fonts_.update();
    if (printer_) printer_->print();
}

void Editor::run() {
    if (!launch_.folder.empty()) shell_.open_project(launch_.folder);
    window_.set_title(shell_.title());
    window_.show();
    loop_.turn();
    AnyJob job;
    if (launch_.start) {
        if (catalogs_.scripts) catalogs_.scripts->set_project(launch_.scripts_of, true);
        job = launch_.start(runner_, shell_.engine(), catalogs_);
        shell_.show_job(job);
    }
    while (!shell_.should_quit() && !interrupted_.is_set() && !(job && job.is_finished())) loop_.turn();
}

bool Editor::close() {
    if (const std::optional<Window::Size> size = window_.size()) {
        shell_.settings().window_width = size->width;
        shell_.settings().window_height = size->height;
    }
    window_.hide();
    const TimePoint start = runner_.now();
    while (runner_.has_work()) {
        // Each time, since a destructor may have started another.
        runner_.cancel_all();
        const UpdateResult result = runner_.update(10ms);
        const bool only_own = std::ranges::all_of(runner_.jobs(), [](const AnyJob& job) {
            return job.kind() == JobKind::internal && job.child_count() == 0;
        });
        const Duration left = start + (only_own ? patience_with_own_jobs : Runner::default_patience) - runner_.now();
        if (!result.has_work || left <= 0s) break;
        runner_.sleep(result, left);
    }
    runner_.shut_down(0s);
    for (const AnyJob& job : runner_.jobs()) {
        const std::string line =
            std::format("Quitting without \"{}\", which is stuck waiting on {}", job.name(), job.waiting_on());
        log_.book().add(job.kind() == JobKind::internal ? ui::LogLevel::debug : ui::LogLevel::error, job.id(), line);
    }
    shell_.update();
    shell_.flush_settings();
    log_.close_file();
    return !runner_.has_work();
}

}  // namespace

int run_editor(const Host& host, const EditorLaunch& launch) {
    Editor editor(host, launch);
    editor.run();
    const bool clean = editor.close();
    const int status = launch.finish ? launch.finish() : 0;
    if (clean) return status;
    // The runner's destructor would wait for the stuck worker.
    std::fflush(nullptr);
    std::_Exit(status);
}

}  // namespace tw
