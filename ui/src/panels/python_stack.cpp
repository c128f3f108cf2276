#include "panels/python_stack.hpp"

#include <ranges>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

void draw_place(Workspace& workspace, const StackFrame& frame) {
    if (link(frame.line == 0 ? frame.file.filename().string() : frame.place()))
        workspace.scripts.open(frame.file, frame.line);
    tooltip("Opens " + frame.file.string());
}

void draw_python_stack(Workspace& workspace, std::span<const StackFrame> frames) {
    constexpr std::size_t most_shown = 16;
    for (const StackFrame& frame : frames | std::views::take(most_shown)) {
        const Group group("Python", &frame - frames.data());
        const bool is_function = !frame.function.empty() && !frame.function.starts_with('<');
        text(is_function ? frame.function + "()" : frame.function, frame.is_own() ? 0 : palette().muted);
        align_right(text_width(frame.place()));
        draw_place(workspace, frame);
    }
}

}  // namespace tw::ui
