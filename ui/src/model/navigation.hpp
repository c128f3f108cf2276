#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/request.hpp>

#include "model/recipe_changes.hpp"

namespace tw::ui {

/// The host's own panels are numbered on from `first_extra`.
enum class Tab {
    assets,
    recipe,
    review,
    scripts,
    tour,
    details,
    asset,
    form,
    jobs,
    results,
    console,
    timeline,
    manual,
    keys,
    first_extra
};

[[nodiscard]] inline Tab extra_tab(std::size_t index) {
    return static_cast<Tab>(static_cast<std::size_t>(Tab::first_extra) + index);
}

/// What the Assets pane is to show: a project, a file, or a result beside its source.
struct AssetRequest {
    enum class Kind { project, file, comparison };

    Kind kind = Kind::file;
    std::filesystem::path path;
    std::filesystem::path result;
    LineNumber line;  ///< Opens the file there.
};

struct StepFormRequest {
    RecipeTable table;
    bool is_new = false;  ///< The step, or else its last override, is not in the recipe yet.
    Name example;         ///< A file of its input to preview, or empty.
};

/// The selected job, and what one part of the editor asks another to show. The view concerned takes each request.
struct Navigation {
    /// Brings a tab to the front in the next frame.
    void show(Tab tab) { tabs_to_show.push_back(tab); }
    void show(AssetRequest request) {
        assets_to_show.push_back(std::move(request));
        show(Tab::assets);
    }
    /// Selects a job and brings its row into view.
    void reveal(const AnyJob& job) {
        selected = job;
        scroll_to_selected = true;
        show(Tab::jobs);
    }
    void reveal(const std::filesystem::path& file, LineNumber line = {}) { show({.path = file, .line = line}); }
    void compare(const std::filesystem::path& source, const std::filesystem::path& result) {
        show({AssetRequest::Kind::comparison, source, result});
    }

    AnyJob selected;
    bool scroll_to_selected = false;
    std::vector<Tab> tabs_to_show;
    std::vector<AssetRequest> assets_to_show;
    std::optional<BatchRequest> form_to_open;
    std::optional<StepFormRequest> step_to_open;
    std::optional<CommandRequest> command_to_open;
    std::optional<std::filesystem::path> dropped;
};

}  // namespace tw::ui
