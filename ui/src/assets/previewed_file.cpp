#include "previewed_file.hpp"

#include <tickwork/tool/with_work.hpp>

namespace tw::ui::browser {

using namespace std::chrono_literals;

PreviewedFile::PreviewedFile(Runner& runner, Previews& previews, const fs::path& project)
    : previews_(previews),
      project_(project),
      follower_(runner,
                [this](const std::vector<Change>& changes) {
                    if (touches(changes, file_)) reload();
                }),
      evidence_(runner, [this](const std::vector<Change>&) { check_evidence(); }),
      checking_(runner),
      job_(runner),
      grace_(runner) {}

void PreviewedFile::show(const fs::path& file, std::uint64_t line) {
    if (file == file_ && line == line_) return;
    file_ = file;
    line_ = line;
    follower_.follow(file.empty() ? std::vector<fs::path>() : std::vector{file.parent_path()});
    if (file.empty()) evidence_.follow({});
    if (file.empty() || !shown_.preview) {
        grace_.cancel();
        shown_ = {.name = file.filename().string()};
    } else if (!grace_.is_busy()) {
        grace_.start("Wait for the preview", stop_showing_the_last());
    }
    reload();
}

void PreviewedFile::reload() {
    checking_.cancel();
    job_.cancel();
    if (!file_.empty()) job_.start("Preview " + file_.filename().string(), load());
}

Task<> PreviewedFile::stop_showing_the_last() {
    co_await delay(150ms);
    shown_ = {.name = file_.filename().string()};
}

Task<> PreviewedFile::load() {
    co_await follower_.ready();
    Shown shown{.name = file_.filename().string()};
    try {
        if (line_ != 0) shown.preview = co_await previews_.load_text(file_, line_);
        if (!shown.preview) shown.preview = co_await previews_.load(file_, project_);
    } catch (const std::exception& error) {
        shown.error = cause_of(error);
    }
    grace_.cancel();
    shown_ = std::move(shown);
    co_await read_the_rest();
    if (!shown_.preview || !shown_.preview->is_outdated) co_return;
    // The folders are known only now, so something may have changed before they are followed.
    evidence_.follow(shown_.preview->evidence_folders);
    checking_.start("Check the preview", reload_if_outdated(shown_.preview));
}

Task<> PreviewedFile::read_the_rest() {
    try {
        while (shown_.preview && shown_.preview->read_more) {
            auto read = [last = shown_.preview, workers = job_.workers()](Work& work) {
                return share_large(workers, last->read_more(work));
            };
            shown_.preview = co_await with_work(std::move(read));
        }
    } catch (const std::exception& error) {
        shown_ = {.name = shown_.name, .error = cause_of(error)};
    }
}

void PreviewedFile::check_evidence() {
    // A file that it names may have been only half written.
    if (!job_.is_busy() && !shown_.error.empty()) return reload();
    if (job_.is_busy() || !shown_.preview || !shown_.preview->is_outdated) return;
    checking_.start("Check the preview", reload_if_outdated(shown_.preview));
}

Task<> PreviewedFile::reload_if_outdated(SharedPreview preview) {
    co_await evidence_.ready();
    if (co_await with_work([preview](Work& work) { return preview->is_outdated(work); })) reload();
}

}  // namespace tw::ui::browser
