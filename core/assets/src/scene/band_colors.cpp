#include "scene/band_colors.hpp"

namespace tw::scene {
namespace {

constexpr int encoding_steps = 8191;

/// The sRGB value of each step of linear light.
const std::array<float, encoding_steps + 1> encodings = [] {
    std::array<float, encoding_steps + 1> values{};
    for (int step = 0; step <= encoding_steps; ++step) {
        const float light = static_cast<float>(step) / encoding_steps;
        values[step] = light <= 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
    }
    return values;
}();

/// Rounds a value that isn't negative.
int nearest(float value) { return static_cast<int>(2 * value + 1) / 2; }

/// Each part is from 0 to 1.
Vec3 to_srgb(Vec3 light) {
    const Vec3 steps = light * encoding_steps;
    return {encodings[nearest(steps.x)], encodings[nearest(steps.y)], encodings[nearest(steps.z)]};
}

Vec3 color_of(Rgba8 color) { return Vector3<int>{color[0], color[1], color[2]}.as<float>() * (1 / 255.0F); }

}  // namespace

BandColors::BandColors(const Projection& projection, const DrawOptions& options, Interval columns, Interval rows)
    : projection_(projection),
      options_(options),
      columns_(columns),
      rows_(rows),
      sums_(static_cast<std::size_t>(columns.end - columns.first) * (rows.end - rows.first)) {}

float BandColors::add(const Facet& facet, const Coverage& coverage) {
    const Shares shares = facet.shares_at(coverage.centre_x, coverage.centre_y);
    const Texel base = facet.base_color(shares);
    const Material& material = facet.material();
    float alpha = material.alpha_mode == AlphaMode::blend ? base.alpha : 1;
    if (material.alpha_mode == AlphaMode::mask && material.is_translucent())
        alpha = base.alpha >= material.alpha_cutoff;

    Sum& sum = sums_[(coverage.y - rows_.first) * (columns_.end - columns_.first) + coverage.x - columns_.first];
    float wire = 0;
    if (options_.wireframe && facet.is_triangle()) {
        const float distance = facet.edge_distance(facet.shares_at(coverage.x + 0.5, coverage.y + 0.5));
        wire = saturate(options_.line_width / 2 + 0.5F - distance) * (*options_.wireframe)[3] / 255;
        sum.color = sum.color + color_of(*options_.wireframe) * (wire * coverage.weight);
    }
    alpha = alpha < 1 / 512.0F ? 0 : alpha * (1 - wire);
    const float passing = facet.transmission(shares) * (base.color.x + base.color.y + base.color.z) / 3;
    const float opacity = wire + alpha * (1 - passing);
    sum.alpha += opacity * coverage.weight;
    if (alpha == 0) return opacity;

    if (!facet.is_lit()) {
        sum.color = sum.color + to_srgb(base.color) * (alpha * coverage.weight);
        return opacity;
    }
    facet.describe(shares, base.color, points_);
    points_.to_camera.set(points_.count, projection_.to_camera(coverage.x + 0.5F, coverage.y + 0.5F));
    waiting_[points_.count++] = {&sum, alpha * coverage.weight};
    if (points_.count == SurfacePoints::capacity) light_waiting();
    return opacity;
}

void BandColors::light_waiting() {
    light(points_, projection_.up());
    for (std::size_t index = 0; index < points_.count; ++index) {
        Sum& sum = *waiting_[index].sum;
        sum.color = sum.color + to_srgb(points_.color.at(index)) * waiting_[index].weight;
    }
    points_.count = 0;
    points_.has_coat = false;
}

void BandColors::write(Image& image) {
    light_waiting();
    const Vec3 background = color_of(options_.background);
    const float background_alpha = options_.background[3] / 255.0F;
    const Sum* sum = sums_.data();
    for (int y = rows_.first; y < rows_.end; ++y) {
        std::uint8_t* pixel = image.row(y) + 4 * columns_.first;
        for (int x = columns_.first; x < columns_.end; ++x, ++sum, pixel += 4) {
            if (sum->alpha == 0) continue;
            // A glint on glass is brighter than the glass is opaque.
            const float own = std::max(std::max(sum->alpha, sum->color.x), std::max(sum->color.y, sum->color.z));
            const float behind = saturate(1 - own) * background_alpha;
            const Vec3 color = (sum->color + background * behind) * (1 / (own + behind));
            pixel[0] = nearest(255 * saturate(color.x));
            pixel[1] = nearest(255 * saturate(color.y));
            pixel[2] = nearest(255 * saturate(color.z));
            pixel[3] = nearest(255 * saturate(own + behind));
        }
    }
}

}  // namespace tw::scene
