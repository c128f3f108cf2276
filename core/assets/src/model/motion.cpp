#include "model/motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "model/rest_pose.hpp"

namespace tw::gltf {
namespace {

/// For each component, its least and its greatest value in a track.
struct Range {
    std::array<double, 4> low{Box::far, Box::far, Box::far, Box::far};
    std::array<double, 4> high{-Box::far, -Box::far, -Box::far, -Box::far};

    [[nodiscard]] double farthest_from(double value, std::size_t row) const {
        return std::max({0.0, high[row] - value, value - low[row]});
    }
    [[nodiscard]] Vec3d farthest_from(std::span<const double> point) const {
        return {farthest_from(point[0], 0), farthest_from(point[1], 1), farthest_from(point[2], 2)};
    }
    /// To within a float's noise.
    [[nodiscard]] bool stays_at(std::span<const double> rest) const {
        const double noise = 1e-6 * std::sqrt(std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0));
        for (std::size_t row = 0; row < rest.size(); ++row) {
            if (farthest_from(rest[row], row) > noise) return false;
        }
        return true;
    }
};

Range range_of(const Elements* output, bool has_tangents) {
    Range range;
    if (output == nullptr || output->type.columns != 1) return range;
    const std::vector<float> values = output->values();
    const std::size_t rows = output->type.rows;
    for (std::size_t at = 0; at < values.size(); ++at) {
        if ((has_tangents && at / rows % 3 != 1) || !std::isfinite(values[at])) continue;
        range.low[at % rows] = std::min<double>(range.low[at % rows], values[at]);
        range.high[at % rows] = std::max<double>(range.high[at % rows], values[at]);
    }
    return range;
}

Motion at_rest(const Document& document, const Json& node) {
    const Transform local = matrix_of(node).value_or(placement_of(node).transform());
    Motion motion{.scale = largest_scale(local), .offset = length(local.origin)};
    const std::optional<std::size_t> mesh = optional_number(node, "mesh");
    for (const Json& weight :
         list(mesh && !node.contains("weights") ? document.get("meshes", *mesh) : node, "weights")) {
        if (weight.is_number()) motion.weight = std::max(motion.weight, std::abs(weight.get<double>()));
    }
    return motion;
}

void add_track(Motion& motion, const scene::Placement& rest, Path path, const Range& range) {
    constexpr std::array<double, 3> zero{};
    const Vec3d most = range.farthest_from(zero);
    if (path == Path::translation) {
        motion.offset = std::max(motion.offset, length(most));
        motion.travel = std::max(motion.travel, length(range.farthest_from(rest.translation)));
        motion.is_moved |= !range.stays_at(rest.translation);
    } else if (path == Path::rotation) {
        const auto [x, y, z, w] = rest.rotation;
        motion.is_moved |= !range.stays_at(rest.rotation) && !range.stays_at(std::array{-x, -y, -z, -w});
    } else if (path == Path::scale) {
        motion.scale = std::max({motion.scale, most.x, most.y, most.z});
        motion.is_moved |= !range.stays_at(rest.scale);
    } else {
        motion.weight = std::max(motion.weight, most.x);
    }
}

}  // namespace

Path path_of(const Json& channel) {
    constexpr std::array<std::string_view, 4> names{"translation", "rotation", "scale", "weights"};
    const Json& target = child(channel, "target");
    if (!optional_number(target, "node")) return Path::other;
    return static_cast<Path>(std::ranges::find(names, text(target, "path")) - names.begin());
}

std::size_t node_of(const Json& channel) { return number(child(channel, "target"), "node"); }

std::vector<Motion> find_motions(const Document& document, Packer& packer, Work& work) {
    std::vector<Motion> motions;
    std::vector<scene::Placement> rests;
    for (const Json& node : list(document.json, "nodes")) {
        motions.push_back(at_rest(document, node));
        rests.push_back(placement_of(node));
    }
    std::map<std::pair<std::size_t, bool>, Range> ranges;
    for (const Json& animation : list(document.json, "animations")) {
        const Json::array_t& samplers = list(animation, "samplers");
        for (const Json& channel : list(animation, "channels")) {
            work.check();
            if (number(channel, "sampler") >= samplers.size())
                throw Malformed("has an animation whose sampler doesn't exist");
            const Path path = path_of(channel);
            if (path == Path::other) continue;
            const std::size_t node = node_of(channel);
            std::ignore = document.get("nodes", node);
            const Json& sampler = samplers[number(channel, "sampler")];
            const std::size_t output = number(sampler, "output");
            // The tangents of weights come in runs, and counting them as values errs on the fine side.
            const bool has_tangents = path != Path::weights && text(sampler, "interpolation") == "CUBICSPLINE";
            const auto [entry, is_new] = ranges.try_emplace({output, has_tangents});
            if (is_new) entry->second = range_of(packer.read(output), has_tangents);
            add_track(motions[node], rests[node], path, entry->second);
        }
    }
    return motions;
}

}  // namespace tw::gltf
