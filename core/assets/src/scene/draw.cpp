// Each band of rows is drawn by itself. It finds the nearest opaque element of each sample, adds the translucent ones
// from the front to the back, and then shades each opaque element once for each pixel that it still shows in.

#include <algorithm>
#include <cassert>
#include <cstring>

#include "scene/band_colors.hpp"

namespace tw {
namespace scene {
namespace {

class Band {
public:
    Band(const Projection& projection, const DrawOptions& options, Interval pixel_rows, Work& work)
        : projection_(projection),
          options_(options),
          work_(work),
          grid_(projection.grid()),
          pixel_rows_(pixel_rows),
          rows_{pixel_rows.first * grid_.rows_in_pixel, pixel_rows.end * grid_.rows_in_pixel},
          nearness_(index_of(0, rows_.end)),
          ids_(nearness_.size()) {}

    void draw(const std::vector<ElementId>& ids, Image& image) {
        std::vector<std::pair<float, ElementId>> layers;
        for (const ElementId id : ids) {
            work_.check();
            const Element element = projection_.element(id);
            if (element.primitive().material->is_translucent()) {
                const auto& [a, b, c] = element.corners;
                layers.emplace_back(1 / a.nearness + 1 / b.nearness + 1 / c.nearness, ~id);
            } else if (const std::optional<Shape> shape = projection_.shape_of(element)) {
                add_opaque(id, element, *shape);
            }
        }
        if (!layers.empty()) {
            columns_ = {0, grid_.width};
            in_sight_.assign(ids_.size(), 1);
        }
        if (columns_.empty()) return;
        BandColors colors(projection_, options_, columns_, pixel_rows_);
        // Of two at one depth, the later in the file is in front.
        std::ranges::sort(layers);
        for (const auto& [depth, inverted_id] : layers) {
            work_.check();
            const Element element = projection_.element(~inverted_id);
            if (const std::optional<Shape> shape = projection_.shape_of(element)) add_layer(element, *shape, colors);
        }
        grid_.rows_in_pixel == 1 ? shade_opaque<1>(colors) : shade_opaque<4>(colors);
        colors.write(image);
    }

private:
    [[nodiscard]] std::size_t index_of(int x, int row) const {
        return static_cast<std::size_t>(row - rows_.first) * grid_.width + x;
    }
    [[nodiscard]] Interval rows_of(const Element& element) const {
        const Interval rows = projection_.rows_of(element);
        return {std::max(rows.first, rows_.first), std::min(rows.end, rows_.end)};
    }

    void add_opaque(ElementId id, const Element& element, const Shape& shape) {
        const Material& material = *element.primitive().material;
        if (material.alpha_mode != AlphaMode::mask)
            return fill(id, element, shape, [](double, double) { return true; });
        const Facet facet(element, shape);
        fill(id, element, shape, [&](double x, double y) {
            return facet.base_color(facet.shares_at(x, y)).alpha >= material.alpha_cutoff;
        });
    }

    template <class IsSolid>
    void fill(ElementId id, const Element& element, const Shape& shape, IsSolid is_solid) {
        const Scanner scanner(shape, grid_);
        const Plane plane = shape.nearness();
        const Interval rows = rows_of(element);
        for (int row = rows.first; row < rows.end; ++row) {
            const Interval columns = scanner.columns(row);
            if (columns.empty()) continue;
            columns_.add(columns);
            const double y = grid_.y_of(row);
            const double offset = grid_.offset_of(row);
            const double start = plane.at(offset, y);
            float* const nearness = &nearness_[index_of(0, row)];
            ElementId* const ids = &ids_[index_of(0, row)];
            for (int x = columns.first; x < columns.end; ++x) {
                const auto own = static_cast<float>(start + plane.across * x);
                if (own < nearness[x] * tie || !is_solid(x + offset, y)) continue;
                nearness[x] = own;
                ids[x] = id;
            }
        }
    }

    /// The samples of a pixel whose bits are set in `samples`.
    [[nodiscard]] Coverage coverage_of(int x, int y, unsigned samples) const {
        const int count = grid_.rows_in_pixel;
        if (samples + 1 == 1U << count && in_sight_.empty()) return {x, y, x + 0.5, y + 0.5, 1};
        Coverage coverage{x, y};
        int covered = 0;
        for (int row = y * count; samples != 0; ++row, samples >>= 1) {
            if ((samples & 1) == 0) continue;
            ++covered;
            coverage.centre_x += x + grid_.offset_of(row);
            coverage.centre_y += grid_.y_of(row);
            coverage.weight += in_sight_.empty() ? 1 : in_sight_[index_of(x, row)];
        }
        return {x, y, coverage.centre_x / covered, coverage.centre_y / covered, coverage.weight / count};
    }

    void add_layer(const Element& element, const Shape& shape, BandColors& colors) {
        const Scanner scanner(shape, grid_);
        const Facet facet(element, shape);
        const Plane plane = shape.nearness();
        const Interval rows = rows_of(element);
        const int count = grid_.rows_in_pixel;
        for (int y = rows.first / count; y * count < rows.end; ++y) {
            std::array<Interval, 4> spans;
            Interval columns;
            for (int sample = 0; sample < count; ++sample)
                columns.add(spans[sample] = scanner.columns(y * count + sample));
            for (int x = columns.first; x < columns.end; ++x) {
                unsigned samples = 0;
                for (int sample = 0, row = y * count; sample < count; ++sample, ++row) {
                    const std::size_t index = index_of(x, row);
                    if (x < spans[sample].first || x >= spans[sample].end || in_sight_[index] < faintest) continue;
                    if (plane.at(x + grid_.offset_of(row), grid_.y_of(row)) >= nearness_[index] * tie)
                        samples |= 1U << sample;
                }
                if (samples == 0) continue;
                const float passing = 1 - colors.add(facet, coverage_of(x, y, samples));
                for (int row = y * count; samples != 0; ++row, samples >>= 1) {
                    if ((samples & 1) != 0) in_sight_[index_of(x, row)] *= passing;
                }
            }
        }
    }

    /// Goes column by column, so that few facets are in use at a time.
    template <int Count>
    void shade_opaque(BandColors& colors) {
        constexpr std::size_t slots = 31;
        std::array<ElementId, slots> known{};
        std::array<Facet, slots> facets;
        for (int x = columns_.first; x < columns_.end; ++x) {
            for (int y = pixel_rows_.first; y < pixel_rows_.end; ++y) {
                std::array<ElementId, Count> ids{};
                for (int sample = 0; sample < Count; ++sample) ids[sample] = ids_[index_of(x, y * Count + sample)];
                for (int first = 0; first < Count; ++first) {
                    const ElementId id = ids[first];
                    if (id == 0) continue;
                    unsigned samples = 0;
                    for (int sample = first; sample < Count; ++sample) {
                        if (ids[sample] != id) continue;
                        samples |= 1U << sample;
                        ids[sample] = 0;
                    }
                    const Coverage coverage = coverage_of(x, y, samples);
                    if (coverage.weight < faintest) continue;
                    if (std::exchange(known[id % slots], id) != id) {
                        const Element element = projection_.element(id);
                        facets[id % slots] = Facet(element, *projection_.shape_of(element));
                    }
                    colors.add(facets[id % slots], coverage);
                }
            }
        }
    }

    /// What has less weight than this can't change a pixel.
    static constexpr float faintest = 1 / 1024.0F;
    /// Of two elements in one plane the later shows, whichever way their depths were rounded.
    static constexpr float tie = 1 - 5e-7F;

    const Projection& projection_;
    const DrawOptions& options_;
    Work& work_;
    SampleGrid grid_;
    Interval pixel_rows_;
    Interval rows_;     ///< Of samples.
    Interval columns_;  ///< Those that anything covers.
    // For each sample: its nearest opaque element, and how much the translucent ones so far let through, if any do.
    std::vector<float> nearness_;
    std::vector<ElementId> ids_;
    std::vector<float> in_sight_;
};

/// The twelve edges of a box, as a part to draw.
class BoxOutline {
public:
    BoxOutline(const Pose& pose, Rgba8 color) {
        material_.color = {linear_light(color[0]), linear_light(color[1]), linear_light(color[2])};
        for (std::uint32_t corner = 0; corner < 8; ++corner) {
            for (std::uint32_t axis = 0; axis < 3; ++axis) {
                positions_[3 * corner + axis] = corner >> axis & 1;
                if ((corner >> axis & 1) == 0)
                    lines_.indices.insert(lines_.indices.end(), {corner, corner | 1U << axis});
            }
        }
        transform_ =
            Placement{.translation = pose.low,
                      .scale = {pose.high[0] - pose.low[0], pose.high[1] - pose.low[1], pose.high[2] - pose.low[2]}}
                .transform();
    }
    BoxOutline(const BoxOutline&) = delete;
    BoxOutline& operator=(const BoxOutline&) = delete;
    ~BoxOutline() = default;

    [[nodiscard]] Part part() const { return {&lines_, {.positions = {positions_, 3}}, transform_}; }

private:
    Material material_;
    std::array<float, 24> positions_{};
    Primitive lines_{.corners = 2, .material = &material_};
    Transform transform_;
};

}  // namespace
}  // namespace scene

Image draw_pose(const Pose& pose, const OrbitCamera& camera, const DrawOptions& options, Work& work) {
    assert(options.size.width > 0 && options.size.height > 0 && "a picture has at least one pixel");
    const scene::BoxOutline box(pose, options.bounds.value_or(Rgba8{}));
    std::vector<scene::Part> parts = pose.content->parts;
    if (options.bounds && !pose.is_empty) parts.push_back(box.part());
    const scene::Projection projection(parts, camera, options, work);

    Image image(options.size.width, options.size.height, 4);
    const std::vector<Rgba8> empty_row(image.width(), options.background);
    work.for_range(projection.band_count(), [&](std::size_t index) {
        const int band = static_cast<int>(index);
        const scene::Interval rows{band * projection.band_height(),
                                   std::min(image.height(), (band + 1) * projection.band_height())};
        for (int y = rows.first; y < rows.end; ++y) std::memcpy(image.row(y), empty_row.data(), image.row_size());
        const std::vector<scene::ElementId> ids = projection.elements_in(band);
        if (!ids.empty()) scene::Band(projection, options, rows, work).draw(ids, image);
    });
    return image;
}

}  // namespace tw
