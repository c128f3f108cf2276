#pragma once

#include <filesystem>
#include <string>

namespace tw {

/// Says what this thread is doing for as long as it lives, so that a crash can name it. Notes nest.
class CrashNote {
public:
    /// `text` must outlive it, and may be null.
    explicit CrashNote(const std::string* text);
    CrashNote(const CrashNote&) = delete;
    CrashNote& operator=(const CrashNote&) = delete;
    ~CrashNote();

    /// This thread's innermost text, for another thread that helps with the same work.
    [[nodiscard]] static const std::string* current();

private:
    const std::string* outer_;
};

/// From now on a crash writes "PROGRAM: crashed (Segmentation fault) in NOTE" to the standard error stream, and then
/// takes its usual course.
void report_crashes(const std::string& program);
/// The line also goes to the end of this file, if that exists.
void log_crashes_to(const std::filesystem::path& file);

}  // namespace tw
