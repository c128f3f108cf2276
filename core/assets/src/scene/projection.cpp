#include "scene/projection.hpp"

#include "scene/camera.hpp"

namespace tw::scene {
namespace {

float least(float a, float b, float c) { return std::min(a, std::min(b, c)); }
float most(float a, float b, float c) { return std::max(a, std::max(b, c)); }

}  // namespace

Projection::Projection(std::span<const Part> parts, const OrbitCamera& camera, const DrawOptions& options, Work& work)
    : size_(options.size),
      grid_{size_.width, options.antialias ? 4 : 1},
      band_height_(std::max(options.antialias ? 8 : 16, size_.height / 250 + 1)),
      line_width_(options.line_width),
      pixel_size_(static_cast<float>(2 * std::tan(half_view_angle) / std::min(size_.width, size_.height))) {
    const Transform rotation = view_rotation(camera);
    up_ = rotation.y.as<float>();
    Transform view = rotation * (std::sin(half_view_angle) / camera.radius);
    view.origin = {0, 0, -1};

    std::size_t vertices = 0;
    std::size_t elements = 0;
    for (const Part& part : parts) {
        Transform about_target = part.transform;
        about_target.origin = about_target.origin - Vec3d{camera.target[0], camera.target[1], camera.target[2]};
        const Transform to_view = view * about_target;
        const std::size_t count = part.primitive->indices.size() / part.primitive->corners;
        for (std::size_t first = 0; first < count; first += group_size) {
            groups_.push_back({{parts_.size(), first, std::min(count, first + group_size)}, elements + first});
        }
        parts_.push_back({&part, to_view.as<float>(), to_view.for_normals().as<float>(), vertices});
        vertices += part.geometry.positions.count();
        elements += count;
    }
    vertices_.resize(vertices);
    reaches_.resize(elements);
    const std::vector<Run> runs = vertex_runs(parts);
    work.for_range(runs.size(), [&](std::size_t index) { project(runs[index]); });
    constexpr std::size_t groups_at_once = 64;
    work.for_range((groups_.size() + groups_at_once - 1) / groups_at_once, [&](std::size_t batch) {
        const std::size_t end = std::min(groups_.size(), (batch + 1) * groups_at_once);
        for (std::size_t index = batch * groups_at_once; index < end; ++index) find_reach(groups_[index]);
    });
}

void Projection::project(const Run& run) {
    constexpr float least_depth = 1e-6F;
    const SeenPart& seen = parts_[run.part];
    const Affine<float> to_view = seen.to_view;
    const Values positions = seen.part->geometry.positions;
    const float focal_length = 1 / pixel_size_;
    for (std::size_t vertex = run.first; vertex < run.end; ++vertex) {
        const Vec3 place = to_view.point(positions.vector(vertex));
        const float scale = 1 / std::max(std::abs(place.z), least_depth);
        const float side = place.z < 0 ? 1 : -1;
        const Vec3 screen{size_.width / 2.0F * side + place.x * scale * focal_length,
                          size_.height / 2.0F * side - place.y * scale * focal_length, scale * side};
        if (is_finite(screen)) vertices_[seen.first_vertex + vertex] = {screen.x, screen.y, screen.z};
    }
}

inline Element Projection::element_of(const SeenPart& seen, std::size_t index) const {
    const Primitive& primitive = *seen.part->primitive;
    const std::uint32_t* const indices = &primitive.indices[index * primitive.corners];
    const std::array vertices{indices[0], indices[primitive.corners / 2], indices[primitive.corners - 1]};
    const ScreenVertex* const all = &vertices_[seen.first_vertex];
    return {&seen, vertices, {all[vertices[0]], all[vertices[1]], all[vertices[2]]}};
}

Element Projection::element(ElementId id) const {
    const Run& run = groups_[(id - 1) / group_size].run;
    return element_of(parts_[run.part], run.first + (id - 1) % group_size);
}

Interval Projection::rows_of(const Element& element) const {
    const auto& [a, b, c] = element.corners;
    const int rows = size_.height * grid_.rows_in_pixel;
    if (least(a.nearness, b.nearness, c.nearness) < 0) return {0, rows};
    const std::size_t corners = element.primitive().corners;
    const double margin = corners == 3 ? 0 : 1.5 * radius_of(corners);
    return {ceiling_within((least(a.y, b.y, c.y) - margin) * grid_.rows_in_pixel - 0.5, rows),
            ceiling_within((most(a.y, b.y, c.y) + margin) * grid_.rows_in_pixel - 0.5, rows)};
}

inline bool Projection::may_show(const Element& element) const {
    const auto& [a, b, c] = element.corners;
    const Primitive& primitive = element.primitive();
    bool is_anticlockwise = false;
    if (least(a.nearness, b.nearness, c.nearness) > 0) {
        if (primitive.corners < 3) return true;
        const int columns = size_.width * grid_.rows_in_pixel;
        const auto column_at = [&](double x) { return ceiling_within(x * grid_.rows_in_pixel - 0.5, columns); };
        if (column_at(least(a.x, b.x, c.x)) == column_at(most(a.x, b.x, c.x))) return false;
        is_anticlockwise = (double{b.x} - a.x) * (double{c.y} - a.y) < (double{b.y} - a.y) * (double{c.x} - a.x);
    } else {
        if (a.nearness == 0 || b.nearness == 0 || c.nearness == 0) return false;
        if (most(a.nearness, b.nearness, c.nearness) < 0) return false;
        const std::optional<Shape> shape = shape_of(element);
        if (!shape || primitive.corners < 3) return shape.has_value();
        is_anticlockwise = shape->is_anticlockwise;
    }
    return primitive.material->double_sided || is_anticlockwise != element.seen->part->is_mirrored;
}

void Projection::find_reach(Group& group) {
    const SeenPart& seen = parts_[group.run.part];
    const int band_rows = band_height_ * grid_.rows_in_pixel;
    for (std::size_t index = group.run.first; index < group.run.end; ++index) {
        const Element element = element_of(seen, index);
        if (!may_show(element)) continue;
        const Interval rows = rows_of(element);
        if (rows.empty()) continue;
        const Reach reach{static_cast<std::uint8_t>(rows.first / band_rows),
                          static_cast<std::uint8_t>((rows.end - 1) / band_rows)};
        reaches_[group.first_reach + index - group.run.first] = reach;
        group.reach = {std::min(group.reach.first, reach.first), std::max(group.reach.last, reach.last)};
    }
}

std::vector<ElementId> Projection::elements_in(int band) const {
    std::vector<ElementId> ids;
    for (std::size_t index = 0; index < groups_.size(); ++index) {
        const Group& group = groups_[index];
        if (!group.reach.has(band)) continue;
        std::size_t count = ids.size();
        ids.resize(count + group_size);
        for (std::size_t at = 0; at < group.run.end - group.run.first; ++at) {
            ids[count] = index * group_size + at + 1;
            count += reaches_[group.first_reach + at].has(band) ? 1 : 0;
        }
        ids.resize(count);
    }
    return ids;
}

}  // namespace tw::scene
