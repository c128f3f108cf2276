#include "panels/script_panel_view.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include <tickwork/ui/widgets.hpp>

#include "panels/python_stack.hpp"
#include "panels/table.hpp"

namespace tw::ui {
namespace {

using Kind = ScriptWidget::Kind;

/// A call that has taken this long shows where it is.
constexpr std::chrono::milliseconds slow_call{500};

double number_in(const std::string& digits) {
    double number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return std::isfinite(number) ? number : 0;
}

/// Leaves the cursor where the widget goes.
void draw_label(const std::string& label) {
    if (label.empty()) return;
    const float left = ImGui::GetCursorPosX();
    ImGui::AlignTextToFramePadding();
    text(label);
    same_line_if_fits(em(8));
    if (ImGui::GetCursorPosX() > left) ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + em(5)));
}

void draw_words(const ScriptWidget& widget) {
    if (widget.value == "heading") return heading(widget.label);
    paragraph(widget.label, widget.value == "muted"     ? palette().muted
                            : widget.value == "warning" ? palette().warning
                                                        : 0);
}

std::optional<std::string> draw_slider(const ScriptWidget& widget) {
    const double value = number_in(widget.value);
    const double span = widget.max - widget.min;
    const int decimals =
        widget.is_whole || span <= 0 ? 0 : static_cast<int>(std::clamp(2 - std::floor(std::log10(span)), 0.0, 12.0));
    const auto text_of = [&](double number) { return std::format("{:.{}f}", number, decimals); };
    auto part = static_cast<float>(span > 0 ? (value - widget.min) / span * 10'000 : 0);
    const float room = std::max(text_width(text_of(widget.max)), em(2.5F)) + em(0.75F);
    const bool moved = slider("Slider", part, 0, 10'000, std::max(em(3), ImGui::GetContentRegionAvail().x - room));
    ImGui::SameLine();
    text(text_of(value));
    const std::string now = text_of(widget.min + span * part / 10'000);
    return moved && now != text_of(value) ? std::optional(now) : std::nullopt;
}

float width_of(const ScriptWidget& widget) {
    if (widget.kind == Kind::thumbnail)
        return em(static_cast<float>(std::clamp(number_in(widget.value), 16.0, 512.0)) / 16);
    return widget.kind == Kind::button || widget.kind == Kind::text ? button_width(widget.label)
                                                                    : text_width(widget.label) + em(8);
}

}  // namespace

ScriptPanelView::~ScriptPanelView() {
    job_.cancel();
    if (panel_) panel_->close();
}

void ScriptPanelView::follow(const std::shared_ptr<ScriptPanel>& panel) {
    if (std::exchange(panel_, panel) != panel) {
        job_.cancel();
        job_ = {};
        has_process_ = false;
        is_due_ = true;
    }
    const AssetSelection now = assets_.selection();
    const std::tuple selection(now.folder, now.count, now.file);
    if (std::exchange(selection_, selection) != selection && (uses_selection_ || !job_.is_finished())) is_due_ = true;
    // A job that has ended may have changed the project's files.
    const std::size_t ended = workspace_.jobs.list().ended_count();
    if (std::exchange(jobs_ended_, ended) != ended && error_.empty()) is_due_ = true;
    if (!job_.is_finished() || !std::exchange(is_due_, false)) return;
    job_ = workspace_.jobs.runner().start(
        {.name = panel->title(), .priority = Priority::high, .kind = JobKind::internal}, call(panel));
}

Task<> ScriptPanelView::call(std::shared_ptr<ScriptPanel> panel) {
    PanelCall call{.inputs = std::exchange(unsent_, {}), .selection = assets_.selected_names()};
    if (!std::exchange(has_process_, false)) call.inputs.insert(set_by_user_.begin(), set_by_user_.end());
    call.start = [&](const std::string& command, Values values) {
        workspace_.commands.start(command, call.selection, std::move(values));
    };
    call.reveal = [this](const std::filesystem::path& path) { workspace_.navigation.reveal(path); };
    const bool had_click = !clicks_.empty();
    if (had_click) {
        call.inputs.insert(clicks_.front());
        clicks_.pop_front();
    }
    try {
        widgets_ = co_await panel->call(call);
        error_.clear();
        has_process_ = true;
        // What the function did on a click may show in widgets that came before the button.
        is_due_ = is_due_ || had_click;
        for (ScriptWidget& widget : **widgets_) {
            const bool has_state = widget.kind >= Kind::checkbox && widget.kind <= Kind::choice;
            if (has_state && unsent_.contains(widget.key)) widget.value = unsent_[widget.key];
        }
    } catch (const std::exception& error) {
        const auto* in_script = dynamic_cast<const ScriptError*>(&error);
        clicks_.clear();
        error_ = error.what();
        error_stack_ = parse_stack(in_script != nullptr ? in_script->traceback() : "");
    }
    uses_selection_ = call.has_used_selection;
}

void ScriptPanelView::set(ScriptWidget& widget, std::string value) {
    unsent_[widget.key] = set_by_user_[widget.key] = widget.value = std::move(value);
    is_due_ = true;
}

void ScriptPanelView::click(const ScriptWidget& widget, std::string value) {
    clicks_.emplace_back(widget.key, std::move(value));
    is_due_ = true;
}

void ScriptPanelView::draw(const std::shared_ptr<ScriptPanel>& panel) {
    draw_trouble();
    for (std::size_t index = 0; widgets_ && index < (*widgets_)->size(); ++index) {
        std::vector<ScriptWidget>& widgets = **widgets_;
        const bool is_last = index + 1 == widgets.size();
        if (widgets[index].kind == Kind::same_line && index != 0 && !is_last)
            same_line_if_fits(width_of(widgets[index + 1]));
        draw_widget(widgets[index], is_last);
    }
    follow(panel);
}

void ScriptPanelView::draw_trouble() {
    const Group group("Trouble");
    if (!job_.is_finished()) {
        request_redraw(0.25F);
        if (job_.wall_time() < slow_call) return;
        ImGui::AlignTextToFramePadding();
        text("Still running…", palette().warning);
        ImGui::SameLine();
        if (button("Cancel")) {
            job_.cancel();
            clicks_.clear();
            is_due_ = false;
            error_ = "It was cancelled.";
            error_stack_ = workspace_.scripts.scripts()->stack_of(job_);
        }
        draw_python_stack(workspace_, workspace_.scripts.scripts()->stack_of(job_));
    } else if (!error_.empty()) {
        paragraph(error_, palette().danger);
        draw_python_stack(workspace_, error_stack_);
        if (button("Try again")) is_due_ = true;
    } else {
        return;
    }
    ImGui::Separator();
}

void ScriptPanelView::draw_widget(ScriptWidget& widget, bool is_last) {
    if (widget.kind == Kind::text) return draw_words(widget);
    if (widget.kind == Kind::separator) return ImGui::Separator();
    if (widget.kind == Kind::same_line) return;
    const Group group(widget.kind == Kind::table ? "Table" : widget.label, hash_of(widget.key));
    if (widget.kind == Kind::slider || widget.kind == Kind::field || widget.kind == Kind::choice)
        draw_label(widget.label);
    if (widget.kind == Kind::button) {
        if (button(widget.label, Emphasis::normal, widget.value == "1")) click(widget);
    } else if (widget.kind == Kind::checkbox) {
        if (bool is_on = widget.value == "1"; checkbox(as_label(widget.label).c_str(), is_on))
            set(widget, is_on ? "1" : "0");
    } else if (widget.kind == Kind::slider) {
        if (std::optional<std::string> value = draw_slider(widget)) set(widget, std::move(*value));
    } else if (widget.kind == Kind::field) {
        if (std::string value = widget.value; input("Field", value)) set(widget, std::move(value));
    } else if (widget.kind == Kind::choice) {
        std::size_t index = std::ranges::find(widget.choices, widget.value) - widget.choices.begin();
        if (combo("Choice", index, widget.choices)) set(widget, widget.choices[index]);
    } else if (widget.kind == Kind::table) {
        draw_table(widget, is_last);
    } else if (assets_.draw_thumbnail(widget.label, widget.stamp, width_of(widget))) {
        workspace_.navigation.reveal(path_of(widget.label));
        click(widget);
    }
}

void ScriptPanelView::draw_table(const ScriptWidget& widget, bool is_last) {
    constexpr std::size_t rows_in_view = 12;
    const std::size_t stride = widget.choices.size() + 1;
    const std::size_t rows = widget.cells.size() / stride;
    std::vector<Column> columns;
    for (const std::string& name : widget.choices) {
        const std::size_t column = columns.size() + 1;
        float widest = text_width(name);
        for (std::size_t row = 0; row < std::min(rows, rows_in_view); ++row)
            widest = std::max(widest, text_width(widget.cells[row * stride + column]));
        // Short columns get what they need, and long ones share the rest.
        const bool is_short = column != 1 && widest < em(7);
        columns.push_back({.name = name.c_str(),
                           .width = is_short ? widest / em() + 0.75F : 0,
                           .weight = std::min(widest, em(14)) + 1});
    }
    // The last widget takes the room that is left.
    const float row_height = em() + 2 * ImGui::GetStyle().CellPadding.y;
    const float fitted = static_cast<float>(std::min(rows, rows_in_view) + 1) * row_height + em(0.25F);
    const float height = is_last ? std::max(ImGui::GetContentRegionAvail().y, std::min(fitted, em(8))) : fitted;
    if (columns.empty() || !begin_table("Rows", columns, 0, height)) return;
    table_rows(rows, [&](std::size_t row) {
        const std::string* cells = &widget.cells[row * stride];
        ImGui::PushID(static_cast<int>(row));
        if (selectable(cells[1], false, ImGuiSelectableFlags_SpanAllColumns)) {
            if (!cells[0].empty()) workspace_.navigation.reveal(workspace_.paths.project() / path_of(cells[0]));
            click(widget, std::to_string(row));
        }
        ImGui::PopID();
        for (std::size_t column = 2; column < stride; ++column) {
            ImGui::TableNextColumn();
            text(cells[column]);
        }
    });
    ImGui::EndTable();
}

}  // namespace tw::ui
