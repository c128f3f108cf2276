#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/ui/shell.hpp>

#include "driver.hpp"
#include "fake_previews.hpp"
#include "support/temp_folder.hpp"

namespace tw::test {

/// The whole shell with no display, on a project of text files and two tools.
///
/// Shout writes each file in capitals. It fails a file that holds "bad", and holds one that holds "slow" until
/// `gate` is set. Lint writes nothing, and finds fault with files that hold "todo" or "bad".
class EditorTest : public testing::Test {
protected:
    EditorTest();
    ~EditorTest() override;

    /// Replaces the shell, as a new start of the program would.
    void launch(const std::function<void(ui::ShellOptions&)>& adjust = {});
    /// Writes a file under the project.
    void write(const std::filesystem::path& name, std::string_view content) const;
    [[nodiscard]] std::string read(const std::filesystem::path& name) const;
    void open_project();
    void menu(std::initializer_list<std::string_view> names);
    /// Opens the project and Shout's form, from `in` to `out`.
    void fill_form();
    void run_shout();
    /// How many lines of the log hold `words`.
    [[nodiscard]] int logged(std::string_view words);
    /// Starts a job that waits for the gate.
    AnyJob start_waiting(const JobOptions& options);

    TempFolder home;
    std::filesystem::path project = home / "game";
    std::filesystem::path settings_file = home / "settings.json";
    Event<> gate;
    std::string clipboard;
    std::vector<std::filesystem::path> opened_outside;
    std::vector<std::filesystem::path> traces;
    Registry tools;
    ui::LogBook log;
    Duration skipped{};  ///< How far the runner's clock is ahead.
    Runner runner{{.workers = 2,
                   .report_failure = [](const JobView&) {},
                   .clock = [this] { return TimePoint(std::chrono::steady_clock::now()) + skipped; }}};
    FakePreviews previews;
    Driver user{runner, [this] {
                    shell->update();
                    shell->draw();
                }};
    std::optional<ui::Shell> shell;
};

}  // namespace tw::test
