#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "scene/content.hpp"
#include "scene/shape.hpp"

namespace tw::scene {

/// A part as the camera sees it. The camera looks along -Z, and its target is 1 away.
struct SeenPart {
    const Part* part = nullptr;
    Affine<float> to_view;
    Affine<float> normals_to_view;
    std::size_t first_vertex = 0;
};

/// A triangle, a line or a point.
struct Element {
    const SeenPart* seen = nullptr;
    std::array<std::uint32_t, 3> vertices{};  ///< A line or a point repeats its last.
    Corners corners;

    [[nodiscard]] const Primitive& primitive() const { return *seen->part->primitive; }
};

/// Names an element of a projection. 0 is none.
using ElementId = std::uint32_t;

/// A pose on the screen, with its elements sorted into bands of rows that can be drawn side by side.
class Projection {
public:
    Projection(std::span<const Part> parts, const OrbitCamera& camera, const DrawOptions& options, Work& work);

    [[nodiscard]] const SampleGrid& grid() const { return grid_; }
    [[nodiscard]] int band_height() const { return band_height_; }
    [[nodiscard]] int band_count() const { return (size_.height + band_height_ - 1) / band_height_; }
    /// The world's +Y, as the camera sees it.
    [[nodiscard]] Vec3 up() const { return up_; }
    /// The way from what is seen at a place on the screen to the camera. Its z is 1.
    [[nodiscard]] Vec3 to_camera(float x, float y) const {
        return {(size_.width / 2.0F - x) * pixel_size_, (y - size_.height / 2.0F) * pixel_size_, 1};
    }

    /// In the order of the file, and without those that face away or fall between the samples.
    [[nodiscard]] std::vector<ElementId> elements_in(int band) const;
    [[nodiscard]] Element element(ElementId id) const;
    [[nodiscard]] std::optional<Shape> shape_of(const Element& element) const {
        const std::size_t corners = element.primitive().corners;
        if (corners == 3) return triangle_shape(element.corners);
        return line_shape(element.corners[0], element.corners[1], radius_of(corners));
    }
    /// The rows of samples that it may cover.
    [[nodiscard]] Interval rows_of(const Element& element) const;

private:
    static constexpr std::uint32_t group_size = 256;

    /// The first and the last band that something reaches.
    struct Reach {
        std::uint8_t first = 255;
        std::uint8_t last = 0;

        [[nodiscard]] bool has(int band) const { return first <= band && band <= last; }
    };
    /// Neighbours in one part's list, which are mostly neighbours on the screen too.
    struct Group {
        Run run;
        std::size_t first_reach = 0;
        Reach reach;
    };

    [[nodiscard]] double radius_of(std::size_t corners) const { return line_width_ * (corners == 1 ? 1.5 : 0.5); }
    [[nodiscard]] Element element_of(const SeenPart& seen, std::size_t index) const;
    [[nodiscard]] bool may_show(const Element& element) const;
    void project(const Run& run);
    void find_reach(Group& group);

    ImageSize size_;
    SampleGrid grid_;
    int band_height_;
    float line_width_;
    float pixel_size_;  ///< At a depth of 1.
    Vec3 up_;
    std::vector<SeenPart> parts_;
    std::vector<ScreenVertex> vertices_;
    std::vector<Group> groups_;
    std::vector<Reach> reaches_;
};

}  // namespace tw::scene
