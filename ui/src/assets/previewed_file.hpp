#pragma once

#include <string>

#include <tickwork/ui/previews.hpp>

#include "background.hpp"

namespace tw::ui::browser {

/// A preview, or why there is none. With neither, it is still to come.
struct Shown {
    std::string name;
    SharedPreview preview;
    std::string error;

    [[nodiscard]] bool has_picture() const { return preview && !preview->mips.empty(); }
    [[nodiscard]] bool has_sound() const { return preview && preview->sound; }
    [[nodiscard]] bool has_model() const { return preview && preview->model; }
    [[nodiscard]] bool is_pending() const { return !preview && error.empty(); }
};

/// Loads one file's preview, and loads it again whenever the file or the evidence about it changes.
class PreviewedFile {
public:
    /// `project` must outlive it.
    PreviewedFile(Runner& runner, Previews& previews, const fs::path& project);

    /// Does nothing for the same file and line. An empty path frees the preview. With a line, text is shown around it.
    void show(const fs::path& file, std::uint64_t line = 0);
    void reload();

    [[nodiscard]] const fs::path& file() const { return file_; }
    /// For a moment after `show`, it is still the last file, so that stepping through a folder doesn't flicker.
    [[nodiscard]] const Shown& shown() const { return shown_; }
    [[nodiscard]] bool is_loading() const { return job_.is_busy(); }

private:
    Task<> load();
    Task<> read_the_rest();
    void check_evidence();
    Task<> reload_if_outdated(SharedPreview preview);
    Task<> stop_showing_the_last();

    Previews& previews_;
    const fs::path& project_;
    fs::path file_;
    std::uint64_t line_ = 0;
    Shown shown_;
    Follower follower_;
    Follower evidence_;
    JobSlot checking_;
    JobSlot job_;
    JobSlot grace_;
};

}  // namespace tw::ui::browser
