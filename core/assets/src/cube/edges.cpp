#include "cube/edges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <tickwork/assets/cube.hpp>

#include "cube/directions.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

using cube::FacePoint;

/// One way to take six images as a cube.
struct Reading {
    bool swaps_left_and_right = false;
    /// Quarter turns, clockwise.
    int top_turns = 0;
    int bottom_turns = 0;

    [[nodiscard]] int turns_of(std::size_t face) const {
        if (face == 2) return top_turns;
        return face == 3 ? bottom_turns : 0;
    }
};

std::array<double, 3> color_at(std::span<const Image> faces, const Reading& reading, FacePoint point) {
    const Image& image = faces[reading.swaps_left_and_right && point.face < 2 ? 1 - point.face : point.face];
    for (int turn = 0; turn < reading.turns_of(point.face); ++turn) point = {point.face, point.down, -point.across};
    const auto pixel = [side = image.width()](float place) {
        return std::clamp(static_cast<int>((place + 1) / 2 * static_cast<float>(side)), 0, side - 1);
    };
    std::array<double, 3> color{};
    for (int c = 0; c < 3; ++c) {
        const unsigned value = sample(image, pixel(point.across), pixel(point.down), image.channels() < 3 ? 0 : c);
        color[c] = 1.0 * value / max_sample(image);
    }
    return color;
}

/// The mean difference, from 0 to 1, between the faces' outermost pixels and those `step` pixels further out.
double difference_at_edges(std::span<const Image> faces, const Reading& reading, int step) {
    constexpr int places = 64;
    double total = 0;
    for (std::size_t face = 0; face < 6; ++face) {
        const float pixel = 2.0F / static_cast<float>(faces[face].width());
        for (int index = 0; index < 4 * places; ++index) {
            const auto color = [&](float outwards) {
                const float along = (static_cast<float>(index % places) + 0.5F) * 2 / places - 1;
                const float out = index / places % 2 == 0 ? outwards : -outwards;
                const FacePoint point = index < 2 * places ? FacePoint{face, out, along} : FacePoint{face, along, out};
                return color_at(faces, reading, cube::point_of(cube::direction_of(point)));
            };
            const auto own = color(1 - pixel / 2);
            const auto other = color(1 - pixel / 2 + static_cast<float>(step) * pixel);
            for (int c = 0; c < 3; ++c) total += std::abs(own[c] - other[c]);
        }
    }
    return total / (6 * 4 * places * 3);
}

bool do_edges_meet(std::span<const Image> faces, const Reading& reading) {
    return difference_at_edges(faces, reading, 1) <= 2 * difference_at_edges(faces, reading, -1) + 0.02;
}

}  // namespace

double cube::difference_across_edges(std::span<const Image> faces) { return difference_at_edges(faces, {}, 1); }

bool do_edges_meet(std::span<const Image> faces) { return do_edges_meet(faces, {}); }

std::string make_edges_meet(std::vector<Image>& faces, Work& work) {
    Reading best;
    double least = difference_at_edges(faces, best, 1);
    // The simplest readings come first, and another must be clearly better to replace one.
    for (int index = 1; index < 32; ++index) {
        const Reading reading{index % 2 == 1, index / 2 % 4, index / 8};
        const double difference = difference_at_edges(faces, reading, 1);
        if (difference < 0.9 * least - 0.0005) std::tie(best, least) = std::pair(reading, difference);
    }
    if (!do_edges_meet(faces, best)) return {};

    constexpr std::array orientations{1, 6, 3, 8};
    if (best.swaps_left_and_right) std::swap(faces[0], faces[1]);
    for (const std::size_t face : {2, 3}) {
        faces[face] = turn_upright(std::move(faces[face]), orientations.at(best.turns_of(face)), work);
    }
    std::string done = best.swaps_left_and_right ? "left is +X and right is -X" : "";
    if (best.top_turns + best.bottom_turns > 0) {
        done += done.empty() ? "" : ", and ";
        done += best.bottom_turns == 0 ? "the top was" : best.top_turns == 0 ? "the bottom was" : "top and bottom were";
        done += " turned";
    }
    return done.empty() ? "" : "So that its edges meet, " + done + ".";
}

}  // namespace tw
