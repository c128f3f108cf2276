#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include <spdlog/fwd.h>

#include <tickwork/ui/log_book.hpp>

namespace tw {

/// While it lives, what spdlog's default logger hears goes to the Console, under the job that logged it.
/// All that the Console gets also goes to a rotating file, which a thread of its own writes.
class EditorLog {
public:
    /// Opens the file, so make it before the window shows. `wake` is called, on any thread, after each message.
    EditorLog(const std::filesystem::path& file, const std::function<void()>& wake);
    EditorLog(const EditorLog&) = delete;
    EditorLog& operator=(const EditorLog&) = delete;
    ~EditorLog();

    [[nodiscard]] ui::LogBook& book() { return book_; }
    /// Waits until the file holds every message so far. Later ones reach only the Console.
    void close_file();

private:
    ui::LogBook book_;
    std::shared_ptr<void> writer_;  ///< The file's thread.
    std::shared_ptr<spdlog::logger> file_;
    std::shared_ptr<spdlog::logger> previous_default_;
};

}  // namespace tw
