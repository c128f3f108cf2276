#include "triangulate.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>

namespace tw {
namespace {

/// Cuts off one ear after another: a convex corner whose triangle holds no other corner.
class EarClipper {
public:
    EarClipper(const Mesh& mesh, const Face& face) : first_(face.first_corner) {
        const Vec3 normal = area_normal(mesh, mesh.points, face);
        unsigned axis = std::abs(normal.x) > std::abs(normal.y) ? 0 : 1;
        if (std::abs(normal.z) > std::abs(normal[axis])) axis = 2;
        for (std::uint32_t index = 0; index < face.size; ++index) {
            const Vec3& point = mesh.points[mesh.corners[first_ + index]];
            ring_.push_back({.x = normal[axis] < 0 ? -point[(axis + 1) % 3] : point[(axis + 1) % 3],
                             .y = point[(axis + 2) % 3],
                             .before = (index + face.size - 1) % face.size,
                             .after = (index + 1) % face.size});
        }
        for (std::uint32_t index = 0; index < face.size; ++index) {
            if (!is_convex(index)) dents_.push_back(index);
        }
    }

    void run(std::vector<std::uint32_t>& corners) {
        std::uint32_t at = 1;
        for (std::size_t left = ring_.size(); left >= 3; --left) {
            // A polygon that crosses itself may have no ear, and then any corner has to do.
            for (std::size_t tries = 0; left > 3 && tries < left && !is_ear(at); ++tries) at = ring_[at].after;
            const Corner corner = ring_[at];
            corners.insert(corners.end(), {first_ + corner.before, first_ + at, first_ + corner.after});
            ring_[corner.before].after = corner.after;
            ring_[corner.after].before = corner.before;
            std::erase_if(dents_, [&](std::uint32_t dent) {
                return dent == at || ((dent == corner.before || dent == corner.after) && is_convex(dent));
            });
            at = ring_[corner.after].after;
        }
    }

private:
    struct Corner {
        double x, y;
        std::uint32_t before, after;
    };

    static double turn(const Corner& a, const Corner& b, const Corner& c) {
        return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    }

    [[nodiscard]] bool is_convex(std::uint32_t at) const {
        return turn(ring_[ring_[at].before], ring_[at], ring_[ring_[at].after]) > 0;
    }

    bool is_ear(std::uint32_t at) {
        steps_ += dents_.size() + 1;
        if (steps_ > 1'000'000'000) {
            throw std::runtime_error(std::format("a polygon of {} corners is too tangled to split", ring_.size()));
        }
        const Corner& a = ring_[ring_[at].before];
        const Corner& b = ring_[at];
        const Corner& c = ring_[b.after];
        return is_convex(at) && std::ranges::none_of(dents_, [&](std::uint32_t dent) {
                   const Corner& p = ring_[dent];
                   const auto is_at = [&](const Corner& corner) { return corner.x == p.x && corner.y == p.y; };
                   return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !is_at(a) && !is_at(b) &&
                          !is_at(c);
               });
    }

    std::uint32_t first_;
    std::vector<Corner> ring_;
    /// The corners that aren't convex. Only they can lie in another's triangle.
    std::vector<std::uint32_t> dents_;
    std::uint64_t steps_ = 0;
};

/// A polygon that visits a point twice gives triangles that can't be seen. One stays if there are no others.
void drop_collapsed(const Mesh& mesh, std::vector<std::uint32_t>& corners, std::size_t first) {
    std::size_t kept = first;
    for (std::size_t at = first; at < corners.size(); at += 3) {
        const auto point = [&](std::size_t index) { return mesh.points[mesh.corners[corners[at + index]]]; };
        if (point(0) == point(1) || point(1) == point(2) || point(2) == point(0)) continue;
        for (std::size_t index = 0; index < 3; ++index) corners[kept++] = corners[at + index];
    }
    corners.resize(std::max(kept, first + 3));
}

}  // namespace

Vec3 area_normal(const Mesh& mesh, const std::vector<Vec3>& points, const Face& face) {
    const auto at = [&](std::uint32_t index) { return points[mesh.corners[face.first_corner + index]]; };
    Vec3 sum;
    for (std::uint32_t index = 2; index < face.size; ++index) sum += (at(index - 1) - at(0)) ^ (at(index) - at(0));
    return sum;
}

void triangulate(const Mesh& mesh, const Face& face, std::vector<std::uint32_t>& corners) {
    const std::uint32_t first = face.first_corner;
    if (face.size <= 3) {
        for (std::uint32_t index = 0; index < face.size; ++index) corners.push_back(first + index);
        return;
    }
    const std::size_t known = corners.size();
    if (face.size == 4) {
        // If the two halves face apart, the other diagonal is the one inside.
        const auto edge = [&](std::uint32_t to) {
            return mesh.points[mesh.corners[first + to]] - mesh.points[mesh.corners[first]];
        };
        const std::uint32_t start = (edge(1) ^ edge(2)) * (edge(2) ^ edge(3)) > 0 ? 0 : 1;
        for (const std::uint32_t index : {0, 1, 2, 0, 2, 3}) corners.push_back(first + (start + index) % 4);
    } else {
        EarClipper(mesh, face).run(corners);
    }
    if (mesh.influences.empty() && mesh.shapes.empty()) drop_collapsed(mesh, corners, known);
}

}  // namespace tw
