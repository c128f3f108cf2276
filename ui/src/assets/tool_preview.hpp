#pragma once

#include <tickwork/tool/engine.hpp>

#include "preview_view.hpp"
#include "previewed_file.hpp"

namespace tw::ui::browser {

/// What a form's settings make of one file, kept up to date as they and the file change. Nothing is written.
class ToolPreview {
public:
    ToolPreview(Runner& runner, Engine& engine, Previews& previews, const fs::path& project);

    /// `preferred` is the file to show, if the request covers it.
    void draw(const BatchRequest& request, const fs::path& preferred, float height);
    /// Stops and frees everything, unless this frame drew it.
    void end_frame();

private:
    /// What decides which file is shown.
    struct Files {
        ToolRef tool;
        fs::path input;
        fs::path output;
        std::vector<std::string> include;
        std::vector<std::string> exclude;
        std::vector<Override> overrides;
        fs::path preferred;
        std::size_t only_count = 0;
        Name only_first;

        bool operator==(const Files&) const = default;
    };

    Task<> choose_file(BatchRequest request, Duration pause);
    void restart(Duration pause);
    Task<> make_result(Duration pause);
    void draw_state();

    Engine& engine_;
    Previews& previews_;
    Files files_;
    BatchRequest settings_;  ///< Without the selection, which may be long.
    PreviewedFile source_;
    SharedPreview result_source_;  ///< The version of the source that the latest run began with.
    Shown result_;
    bool is_drawn_ = false;
    Views views_;
    JobSlot finding_job_;
    JobSlot result_job_;
};

}  // namespace tw::ui::browser
