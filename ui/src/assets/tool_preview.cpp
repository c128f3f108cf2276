#include "tool_preview.hpp"

#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/input_count.hpp>
#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

namespace tw::ui::browser {
namespace {

using namespace std::chrono_literals;

/// So that typing "1024" doesn't first make the file at 1, 10 and 102.
constexpr Duration typing_pause = 120ms;

fs::path file_to_show(const BatchRequest& request, const fs::path& preferred, Work& work) try {
    return choose_input(request, preferred, work);
} catch (const UsageError&) {
    return {};  // The form gives the cause.
} catch (const FileError&) {
    return {};
}

/// For a form that is too narrow for a caption on each side. They stand above the picture, since such a form is low
/// too.
void draw_short_captions(const Preview& before, const Preview& after) {
    const auto size_of = [&](const Preview& each) {
        return size_text(after.is_cooked ? each.gpu_bytes : each.file_size);
    };
    text(std::format("{}: {} → {}", after.is_cooked ? "GPU" : "File", size_of(before), size_of(after)));
    const PixelSize pixels = after.mips.front()->size(0);
    muted(std::format("{} × {}, {}", pixels.width, pixels.height, after.format));
}

}  // namespace

ToolPreview::ToolPreview(Runner& runner, Engine& engine, Previews& previews, const fs::path& project)
    : engine_(engine),
      previews_(previews),
      source_(runner, previews, project),
      views_(runner, previews),
      finding_job_(runner),
      result_job_(runner) {}

Task<> ToolPreview::choose_file(BatchRequest request, Duration pause) {
    if (request.input.empty()) co_return source_.show({});
    co_await delay(pause);
    const fs::path preferred = files_.preferred;
    source_.show(co_await with_work([&](Work& work) { return file_to_show(request, preferred, work); }));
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
    Files files{request.tool,    request.input,       request.output,
                request.include, request.exclude,     request.overrides,
                preferred,       request.only.size(), request.only.empty() ? Name() : request.only.front()};
    if (files.tool != files_.tool) result_source_ = nullptr;
    if (files != files_) {
        const bool is_typed = files.tool == files_.tool && files.preferred == files_.preferred;
        files_ = std::move(files);
        finding_job_.start("Find a file to preview", choose_file(request, is_typed ? typing_pause : Duration()),
                           Priority::normal);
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
        if (!finding_job_.is_busy()) empty_state("Nothing to preview", "The batch would take no image.");
        return;
    }
    const bool is_updating = result_job_.is_busy() && !result_.is_pending();
    muted((is_updating ? "Updating " : "Preview of ") + source_.file().filename().string());
    if (!source_.shown().error.empty()) {
        draw_preview(source_.shown(), views_, false);
    } else if (!result_.error.empty()) {
        empty_state("No preview with these settings", result_.name + ": " + result_.error);
    } else if (source_.shown().has_picture() && result_.has_picture() && ImGui::GetWindowWidth() < em(19)) {
        draw_short_captions(*source_.shown().preview, *result_.preview);
        views_.canvas.draw_controls(*result_.preview);
        views_.canvas.draw(result_.preview, source_.shown().preview, ImGui::GetContentRegionAvail(), false);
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
