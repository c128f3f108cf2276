#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <tickwork/assets/keyframes.hpp>

#include "model/compress.hpp"

namespace tw::gltf {
namespace {

/// How far each node's tracks may be off. A chain of animated nodes shares one allowance, which goes by the size of
/// all that its top node carries, or of the smaller thing that a node moves: a small figure in a large scene, or on a
/// large ship, is kept as well as one alone.
class Tolerances {
public:
    Tolerances(const Document& document, const RestPose& pose) : pose_(pose), nodes_(pose.world.size()) {
        const auto& [parents, parents_first] = pose.hierarchy;
        for (const std::size_t index : parents_first) {
            Node& node = nodes_[index];
            const Node parent = parents[index] ? nodes_[*parents[index]] : Node{};
            node.above = parent.above + (pose.motions[index].is_moved ? 1 : 0);
            node.chain_size = parent.above > 0 ? parent.chain_size : pose.carried[index].longest_side();
            node.size = std::min(node.chain_size, pose.extents[index].thing);
            node.aims = document.get("nodes", index).contains("camera");
        }
        for (const std::size_t index : parents_first | std::views::reverse) {
            if (!parents[index]) continue;
            const Node& node = nodes_[index];
            Node& parent = nodes_[*parents[index]];
            parent.below = std::max(parent.below, node.below + (pose.motions[index].is_moved ? 1 : 0));
            parent.aims |= node.aims;
        }
    }

    /// In the track's own unit: for a scale, as a share of it. Zero if there is nothing to judge by.
    [[nodiscard]] double of(std::size_t index, Path path) const {
        constexpr double chain_error = 0.0005;
        if (path == Path::weights) return 1.0 / 2048 / std::max(1.0, pose_.extents[index].morph);
        const Node& node = nodes_[index];
        // A camera magnifies any error, and may look at things of any size.
        if (node.aims || !(node.size > 0)) return 0;
        const double distance = chain_error * node.size / std::sqrt(std::max(2, node.above + node.below));
        if (path == Path::translation) {
            const std::optional<std::size_t> parent = pose_.hierarchy.parents[index];
            const double scale = parent ? pose_.extents[*parent].scale : 1;
            return scale > 0 ? distance / scale : 0;
        }
        // Even a node that carries little may be given something to hold.
        return distance / std::max(pose_.extents[index].reach, node.size / 5);
    }

private:
    struct Node {
        bool aims = false;
        int above = 0;  ///< Animated nodes from the root to here.
        int below = 0;  ///< Those on the longest way down.
        double chain_size = 0;
        double size = 0;
    };

    const RestPose& pose_;
    std::vector<Node> nodes_;
};

/// A sampler and what it drives.
struct Track {
    std::optional<Path> path;
    double tolerance = std::numeric_limits<double>::infinity();
    bool is_linear = false;
    const Elements* input = nullptr;
    const Elements* output = nullptr;
    std::vector<float> times;
    /// Empty if the track is kept exactly.
    std::vector<float> values;
    bool is_constant = false;
    /// Though constant, it has a key at each end of its animation, which would otherwise get shorter.
    bool holds_span = false;
    ColumnRef new_input;
    ColumnRef new_output;

    [[nodiscard]] Keyframes keys(double share) const {
        return {times, values, path == Path::rotation, tolerance * share};
    }
};

struct Animation {
    std::vector<Track> tracks;  ///< By sampler.
    float start = std::numeric_limits<float>::infinity();
    float end = -std::numeric_limits<float>::infinity();
};

/// Whether rounding could send an interpolation the other way round, or the keys are not rotations at all.
bool is_in_doubt(std::span<const float> rotations) {
    for (std::size_t at = 0; at < rotations.size(); at += 4) {
        const auto product = [&](std::size_t other) {
            return std::inner_product(&rotations[at], &rotations[at] + 4, &rotations[other], 0.0);
        };
        if (std::abs(product(at) - 1) > 0.01 || (at > 0 && std::abs(product(at - 4)) < 0.01)) return true;
    }
    return false;
}

bool can_round(const Track& track, std::span<const float> values) {
    const std::size_t rows = track.path == Path::rotation ? 4 : track.path == Path::weights ? 1 : 3;
    const ElementType& type = track.output->type;
    const std::size_t keys = track.times.size();
    const bool has_shape = type.rows == rows && type.columns == 1 && type.component == Component::float32 &&
                           (track.path == Path::weights ? values.size() % keys == 0 : values.size() == keys * rows);
    const auto is_number = [](float value) { return std::isfinite(value); };
    return has_shape && std::ranges::all_of(values, is_number) && std::ranges::all_of(track.times, is_number) &&
           std::ranges::adjacent_find(track.times, std::greater_equal<>()) == track.times.end() &&
           !(track.path == Path::rotation && is_in_doubt(values));
}

/// Of those that are not close to zero.
double smallest_magnitude(std::span<const float> values) {
    const auto [low, high] = std::ranges::minmax(values, {}, [](float value) { return std::abs(value); });
    return std::max(std::abs(low), std::abs(high) / 256);
}

void read_keys(Track& track, const Json& sampler, Packer& packer) {
    track.input = packer.read(number(sampler, "input"));
    track.output = packer.read(number(sampler, "output"));
    if (track.input == nullptr || track.input->type.size() != sizeof(float)) return;
    track.times = track.input->values();
    const std::string_view interpolation = text(sampler, "interpolation");
    track.is_linear = interpolation.empty() || interpolation == "LINEAR";
    const bool is_known = track.path && track.path != Path::other && !sampler.contains("extensions") &&
                          track.input->type.component == Component::float32;
    if (!is_known || track.output == nullptr || !(track.is_linear || interpolation == "STEP")) return;
    std::vector<float> values = track.output->values();
    if (!can_round(track, values)) return;
    track.values = std::move(values);
    if (track.path == Path::scale) track.tolerance *= smallest_magnitude(track.values);
    Keyframes keys = track.keys(0.25);
    track.is_constant = keys.stays_at(keys.at(0));
}

Animation read_animation(const Json& json, const Tolerances& tolerances, Packer& packer) {
    const Json::array_t& samplers = list(json, "samplers");
    Animation animation{.tracks = std::vector<Track>(samplers.size())};
    for (const Json& channel : list(json, "channels")) {
        Track& track = animation.tracks[number(channel, "sampler")];
        const Path path = path_of(channel);
        track.path = track.path.value_or(path) == path && !channel.contains("extensions") ? path : Path::other;
        if (path != Path::other) track.tolerance = std::min(track.tolerance, tolerances.of(node_of(channel), path));
    }
    bool is_span_known = true;
    for (std::size_t index = 0; index < samplers.size(); ++index) {
        Track& track = animation.tracks[index];
        read_keys(track, samplers[index], packer);
        is_span_known &= !track.times.empty();
        if (track.times.empty() || !track.path) continue;
        animation.start = std::min(animation.start, track.times.front());
        animation.end = std::max(animation.end, track.times.back());
    }
    for (Track& track : animation.tracks) track.is_constant &= is_span_known;

    const auto moves_at = [&](float time) {
        return std::ranges::any_of(animation.tracks, [&](const Track& track) {
            const bool moves = track.path && !track.is_constant && !track.times.empty();
            return moves && (track.times.front() == time || track.times.back() == time);
        });
    };
    const auto constant = std::ranges::find_if(animation.tracks, &Track::is_constant);
    if (constant != animation.tracks.end())
        constant->holds_span = !moves_at(animation.start) || !moves_at(animation.end);
    return animation;
}

bool is_at_rest(const Document& document, const Json& channel, const Track& track) {
    const Json& node = document.get("nodes", node_of(channel));
    if (!track.is_constant || track.path == Path::weights || matrix_of(node)) return false;
    const scene::Placement rest = placement_of(node);
    std::vector<float> value(rest.rotation.begin(), rest.rotation.end());
    if (track.path == Path::translation) value.assign(rest.translation.begin(), rest.translation.end());
    if (track.path == Path::scale) value.assign(rest.scale.begin(), rest.scale.end());
    return track.keys(0.25).stays_at(value);
}

/// Removes the channels of each property that no animation takes from its rest. One that any animation moves keeps its
/// channel in all, since they must put it back.
void remove_idle_channels(Document& document, std::vector<Animation>& animations) {
    const std::span<Json> all = elements_of(document.json, "animations");
    std::set<std::pair<std::size_t, Path>> moved;
    for (std::size_t index = 0; index < all.size(); ++index) {
        for (const Json& channel : list(all[index], "channels")) {
            if (path_of(channel) == Path::other) continue;
            if (!is_at_rest(document, channel, animations[index].tracks[number(channel, "sampler")]))
                moved.emplace(node_of(channel), path_of(channel));
        }
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (list(all[index], "channels").empty()) continue;
        std::erase_if(all[index]["channels"].get_ref<Json::array_t&>(), [&](const Json& channel) {
            const std::size_t sampler = number(channel, "sampler");
            const bool has_extras = channel.contains("extras") || child(channel, "target").contains("extras") ||
                                    all[index]["samplers"][sampler].contains("extras");
            return path_of(channel) != Path::other && !moved.contains({node_of(channel), path_of(channel)}) &&
                   !animations[index].tracks[sampler].holds_span && !has_extras;
        });
    }
}

Elements floats(std::span<const float> values, std::size_t rows) {
    const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {.type = {.rows = rows}, .bytes = {first, first + values.size_bytes()}};
}

/// The keys to keep. Times of their own cost an accessor, so dropping only a few saves nothing.
std::vector<std::size_t> choose_keys(const Track& track) {
    constexpr std::size_t accessor_cost_in_keys = 36;
    std::vector<std::size_t> keys = track.is_linear ? track.keys(0.5).needed_keys() : std::vector<std::size_t>();
    if (track.is_linear && 2 * keys.size() + accessor_cost_in_keys < track.times.size()) return keys;
    keys.resize(track.times.size());
    std::iota(keys.begin(), keys.end(), 0);
    return keys;
}

void round_track(Track& track, const Animation& animation) {
    const bool has_two_ends = track.holds_span && animation.end > animation.start;
    const std::vector<std::size_t> kept =
        track.is_constant ? std::vector<std::size_t>(has_two_ends ? 2 : 1) : choose_keys(track);
    std::vector<float> times;
    std::vector<float> values;
    const Keyframes keys = track.keys(1);
    for (const std::size_t key : kept) {
        times.push_back(!track.is_constant ? track.times[key] : times.empty() ? animation.start : animation.end);
        values.insert(values.end(), keys.at(key).begin(), keys.at(key).end());
    }
    const Elements output = floats(values, track.output->type.rows);
    // One key costs little, however fine it is.
    const double tolerance = track.is_constant ? track.tolerance / 4 : track.tolerance;
    track.new_input = exact_column(floats(times, 1), Use::other);
    track.new_output = tolerance == 0                 ? exact_column(output, Use::other)
                       : track.path == Path::rotation ? rotation_column(output, tolerance)
                                                      : grid_column(output, Use::other, tolerance);
}

/// Keeps the samplers that channels use, with one for each `identity`. Returns the old index of each.
template <class Identity>
std::vector<std::size_t> keep_samplers(Json& animation, Identity identity) {
    const std::span<Json> old = elements_of(animation, "samplers");
    std::map<decltype(identity(0)), std::size_t> new_indices;
    std::vector<std::size_t> kept;
    for (Json& channel : elements_of(animation, "channels")) {
        const auto [entry, is_new] = new_indices.try_emplace(identity(number(channel, "sampler")), kept.size());
        if (is_new) kept.push_back(number(channel, "sampler"));
        channel["sampler"] = entry->second;
    }
    Json::array_t samplers;
    for (const std::size_t index : kept) samplers.push_back(std::move(old[index]));
    if (!old.empty()) animation["samplers"] = std::move(samplers);
    return kept;
}

}  // namespace

void merge_samplers(Json& animation) {
    const std::span<Json> samplers = elements_of(animation, "samplers");
    keep_samplers(animation, [&](std::size_t index) {
        const Json& sampler = samplers[index];
        const std::size_t own = sampler.size() > 2 + sampler.count("interpolation") ? index + 1 : 0;
        return std::tuple(number(sampler, "input"), number(sampler, "output"), text(sampler, "interpolation"), own);
    });
}

void round_animations(Document& document, const RestPose& pose, Packer& packer, Work& work) {
    const Tolerances tolerances(document, pose);
    const std::span<Json> all = elements_of(document.json, "animations");
    std::vector<Animation> animations;
    for (const Json& json : all) {
        work.check();
        animations.push_back(read_animation(json, tolerances, packer));
    }
    if (packer.may_renumber()) remove_idle_channels(document, animations);

    for (std::size_t index = 0; index < all.size() && packer.may_renumber(); ++index) {
        std::vector<Track> tracks;
        for (const std::size_t kept : keep_samplers(all[index], [](std::size_t sampler) { return sampler; }))
            tracks.push_back(std::move(animations[index].tracks[kept]));
        animations[index].tracks = std::move(tracks);
    }
    work.for_range(animations.size(), [&](std::size_t index) {
        for (Track& track : animations[index].tracks) {
            work.check();
            if (!track.values.empty()) round_track(track, animations[index]);
        }
    });
    for (std::size_t index = 0; index < all.size(); ++index) {
        const Track* track = animations[index].tracks.data();
        for (Json& sampler : elements_of(all[index], "samplers")) {
            if (track->is_linear || track->is_constant) sampler.erase("interpolation");
            if (track->new_input) packer.put(sampler.at("input"), track->new_input);
            if (track->new_output) packer.put(sampler.at("output"), track->new_output);
            ++track;
        }
    }
}

}  // namespace tw::gltf
