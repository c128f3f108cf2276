#include <tickwork/ui/icons.hpp>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>

namespace tw::ui {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

/// Draws on a grid of 16 by 16.
class Pen {
public:
    Pen(ImVec2 centre, float size, ImU32 colour)
        : list_(*ImGui::GetWindowDrawList()),
          corner_(std::round(centre.x - size / 2), std::round(centre.y - size / 2)),
          unit_(size / 16),
          width_(std::max(1.0F, 1.35F * std::sqrt(unit_))),
          colour_(colour) {}

    void line(std::initializer_list<ImVec2> points, ImDrawFlags flags = 0) const {
        for (const ImVec2 point : points) list_.PathLineTo(at(point));
        list_.PathStroke(colour_, width_, flags);
    }
    void outline(std::initializer_list<ImVec2> points) const { line(points, ImDrawFlags_Closed); }
    void arc(ImVec2 centre, float radius, float from, float to) const {
        list_.PathArcTo(at(centre), radius * unit_, from, to);
        list_.PathStroke(colour_, width_);
    }
    void circle(ImVec2 centre, float radius) const { list_.AddCircle(at(centre), radius * unit_, colour_, 0, width_); }
    void dot(ImVec2 centre, float radius) const { list_.AddCircleFilled(at(centre), radius * unit_, colour_); }
    void box(ImVec2 min, ImVec2 max) const { list_.AddRectFilled(at(min), at(max), colour_, unit_); }
    void triangle(ImVec2 a, ImVec2 b, ImVec2 c) const { list_.AddTriangleFilled(at(a), at(b), at(c), colour_); }

private:
    [[nodiscard]] ImVec2 at(ImVec2 point) const { return corner_ + point * unit_; }

    ImDrawList& list_;
    ImVec2 corner_;
    float unit_;
    float width_;
    ImU32 colour_;
};

}  // namespace

void draw_icon(Icon icon, ImVec2 centre, float size, ImU32 colour) {
    const Pen pen(centre, size, ImGui::GetColorU32(colour));
    switch (icon) {
        case Icon::chevron_right:
            return pen.line({{6, 4}, {10, 8}, {6, 12}});
        case Icon::chevron_down:
            return pen.line({{4, 6}, {8, 10}, {12, 6}});
        case Icon::arrow_up:
            pen.line({{8, 13}, {8, 3.5}});
            return pen.line({{4, 7.5}, {8, 3.5}, {12, 7.5}});
        case Icon::close:
            pen.line({{4, 4}, {12, 12}});
            return pen.line({{12, 4}, {4, 12}});
        case Icon::check:
            return pen.line({{3, 8.5}, {6.5, 12}, {13, 4.5}});
        case Icon::plus:
            pen.line({{8, 3}, {8, 13}});
            [[fallthrough]];
        case Icon::minus:
            return pen.line({{3, 8}, {13, 8}});
        case Icon::pause:
            pen.box({4, 3}, {7, 13});
            return pen.box({9, 3}, {12, 13});
        case Icon::play:
            return pen.triangle({4.5, 3}, {13, 8}, {4.5, 13});
        case Icon::retry:
            pen.arc({8, 8}, 4.8F, 0.15F * pi, 1.8F * pi);
            return pen.triangle({13.6F, 2.4F}, {13.6F, 7}, {9, 7});
        case Icon::more:
            for (const float x : {3.5F, 8.0F, 12.5F}) pen.dot({x, 8}, 1.3F);
            return;
        case Icon::search:
            pen.circle({7, 7}, 4.2F);
            return pen.line({{10, 10}, {13.5, 13.5}});
        case Icon::folder:
            pen.box({1, 3}, {7, 6});
            return pen.box({1, 5}, {15, 14});
        case Icon::file:
            pen.outline({{3.5, 1.5}, {9.5, 1.5}, {12.5, 4.5}, {12.5, 14.5}, {3.5, 14.5}});
            return pen.line({{9, 1.5}, {9, 5}, {12.5, 5}});
        case Icon::image:
            pen.outline({{1.5, 2.5}, {14.5, 2.5}, {14.5, 13.5}, {1.5, 13.5}});
            pen.dot({5, 6}, 1.2F);
            return pen.line({{2, 13}, {6, 9.5}, {8, 11}, {11, 7.5}, {14.5, 11}});
        case Icon::sound:
            for (const ImVec2 bar : {ImVec2(2, 1.5), ImVec2(5, 4), ImVec2(8, 6), ImVec2(11, 3), ImVec2(14, 1.5)}) {
                pen.line({{bar.x, 8 - bar.y}, {bar.x, 8 + bar.y}});
            }
            return;
        case Icon::model:
            pen.outline({{8, 1.5}, {14, 4.75}, {14, 11.25}, {8, 14.5}, {2, 11.25}, {2, 4.75}});
            pen.line({{2, 4.75}, {8, 8}, {14, 4.75}});
            return pen.line({{8, 8}, {8, 14.5}});
        case Icon::grid:
            for (const ImVec2 cell : {ImVec2(2, 2), ImVec2(9, 2), ImVec2(2, 9), ImVec2(9, 9)}) {
                pen.box(cell, cell + ImVec2(5, 5));
            }
            return;
        case Icon::columns:
            pen.box({2, 3}, {8, 13});
            return pen.box({10, 3}, {14, 13});
        case Icon::list:
            for (const float y : {3.0F, 7.0F, 11.0F}) pen.box({2, y}, {14, y + 2});
            return;
        case Icon::fit:
            pen.line({{2.5, 6}, {2.5, 2.5}, {6, 2.5}});
            pen.line({{10, 2.5}, {13.5, 2.5}, {13.5, 6}});
            pen.line({{13.5, 10}, {13.5, 13.5}, {10, 13.5}});
            return pen.line({{6, 13.5}, {2.5, 13.5}, {2.5, 10}});
        case Icon::warning:
            pen.outline({{8, 2.5}, {14.5, 13.5}, {1.5, 13.5}});
            pen.line({{8, 6.5}, {8, 9.7F}});
            return pen.dot({8, 11.5}, 0.9F);
        case Icon::help:
            pen.circle({8, 8}, 6.5);
            pen.arc({8, 6.5}, 2, pi, 2.5F * pi);
            return pen.dot({8, 11.2F}, 0.9F);
    }
}

}  // namespace tw::ui
