#include "model/settings_saver.hpp"

namespace tw::ui {

void SettingsSaver::update() {
    if (!saving_.is_finished() || failed_ || workspace_.host.settings.file.empty()) return;
    if (workspace_.settings == saved_) return;
    saving_ = workspace_.jobs.chore("Save the settings", "Can't save the settings", [this] { return save_soon(); });
}

Task<> SettingsSaver::save_soon() {
    // Dragging a splitter changes them in every frame.
    co_await delay(std::chrono::seconds(1));
    const Settings settings = workspace_.settings;
    const std::filesystem::path file = workspace_.host.settings.file;
    // After a failure, only `flush` tries again.
    failed_ = true;
    co_await on_worker([&] { save_settings(settings, file); });
    failed_ = false;
    saved_ = settings;
}

void SettingsSaver::flush() {
    if (workspace_.host.settings.file.empty() || (workspace_.settings == saved_ && !failed_)) return;
    try {
        save_settings(workspace_.settings, workspace_.host.settings.file);
    } catch (const FileError& error) {
        workspace_.log.add(LogLevel::error, 0, error.what());
    }
}

}  // namespace tw::ui
