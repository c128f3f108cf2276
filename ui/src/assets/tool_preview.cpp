#include "tool_preview.hpp"

#include <algorithm>

#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

#include "listing.hpp"

namespace tw::ui::browser {
namespace {

using namespace std::chrono_literals;

/// So that typing "1024" doesn't first make the file at 1, 10 and 102.
constexpr Duration typing_pause = 120ms;

/// The first by name, of as many files as can be looked at without a wait.
fs::path first_file(const Tool& tool, const fs::path& input, const Work& work) {
    std::error_code error;
    if (fs::is_regular_file(input, error)) return tool.takes(input) ? input : fs::path();
    Name first;
    int looks_left = 5000;
    visit_files(input, work, [&](Name file) {
        if ((first.empty() || file < first) && tool.takes_name(file.leaf())) first = std::move(file);
        return --looks_left > 0 || first.empty();
    });
    return first.empty() ? fs::path() : input / path_of(first);
}

}  // namespace

ToolPreview::ToolPreview(Runner& runner, Engine& engine, Previews& previews, const fs::path& project)
    : engine_(engine),
      previews_(previews),
      source_(runner, previews, project),
      views_(runner, previews),
      finding_job_(runner),
      result_job_(runner) {}

void ToolPreview::choose_file(const BatchRequest& request) {
    finding_job_.cancel();
    const fs::path& file = files_.preferred;
    const auto holds_file = [&](const Name& selected) { return is_within(file, request.input / path_of(selected)); };
    const bool is_covered = !file.empty() && is_within(file, request.input) && request.tool->takes(file) &&
                            (request.only.empty() || std::ranges::any_of(request.only, holds_file));
    if (is_covered) {
        source_.show(file);
    } else if (request.input.empty()) {
        source_.show({});
    } else {
        finding_job_.start("Find a file to preview", find_first_file(), Priority::normal);
    }
}

Task<> ToolPreview::find_first_file() {
    if (!source_.file().empty()) co_await delay(typing_pause);
    auto find = [tool = files_.tool, input = tidy(files_.input / path_of(files_.only_first))](Work& work) {
        return first_file(*tool, input, work);
    };
    source_.show(co_await with_work(std::move(find)));
}

void ToolPreview::restart(Duration pause) {
    result_job_.cancel();
    if (result_source_) result_job_.start("Preview the settings", make_result(pause), Priority::normal);
}

Task<> ToolPreview::make_result(Duration pause) {
    co_await delay(pause);
    Shown result{.name = result_source_->name};
    try {
        auto find_values = [settings = settings_, file = source_.file()] { return values_for(settings, file); };
        Values values = co_await on_worker(std::move(find_values));
        const auto outputs = co_await engine_.preview(files_.tool, std::move(values), source_.file());
        if (outputs->empty()) throw std::runtime_error("The tool skips this file.");
        result.preview = co_await previews_.decode(outputs->front());
    } catch (const std::exception& error) {
        result.error = cause_of(error);
    }
    result_ = std::move(result);
}

void ToolPreview::draw(const BatchRequest& request, const fs::path& preferred, float height) {
    is_drawn_ = true;
    Files files{request.tool, request.input, preferred, request.only.size(),
                request.only.empty() ? Name() : request.only.front()};
    if (files.tool != files_.tool) result_source_ = nullptr;
    if (files != files_) {
        files_ = std::move(files);
        choose_file(request);
    }
    const SharedPreview source = source_.is_loading() ? nullptr : source_.shown().preview;
    const bool has_new_values = request.values != settings_.values || request.overrides != settings_.overrides;
    if (has_new_values || request.tool != settings_.tool || request.input != settings_.input) {
        settings_ = {.tool = request.tool,
                     .input = request.input,
                     .values = request.values,
                     .working_folder = request.working_folder,
                     .overrides = request.overrides};
    }
    if (source != result_source_) {
        result_source_ = source;
        result_ = {};
        restart({});
    } else if (has_new_values) {
        restart(typing_pause);
    }

    const Group group("Live preview");
    ImGui::BeginChild("Live preview", {0, height}, ImGuiChildFlags_NavFlattened,
                      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    draw_state();
    ImGui::EndChild();
}

void ToolPreview::draw_state() {
    if (source_.file().empty()) {
        if (!finding_job_.is_busy()) empty_state("Nothing to preview", "The input has no image for this tool.");
        return;
    }
    const bool is_updating = result_job_.is_busy() && !result_.is_pending();
    muted((is_updating ? "Updating " : "Preview of ") + source_.file().filename().string());
    if (!source_.shown().error.empty()) {
        draw_preview(source_.shown(), views_, false);
    } else if (!result_.error.empty()) {
        empty_state("No preview with these settings", result_.name + ": " + result_.error);
    } else {
        if (result_.has_picture()) views_.canvas.draw_controls(*result_.preview);
        draw_comparison(source_.shown(), result_, views_, false);
    }
}

void ToolPreview::end_frame() {
    views_.end_frame();
    if (std::exchange(is_drawn_, false) || files_.tool == nullptr) return;
    finding_job_.cancel();
    result_job_.cancel();
    source_.show({});
    views_.canvas.clear();
    files_ = {};
    result_source_ = nullptr;
    result_ = {};
}

}  // namespace tw::ui::browser
