#include <algorithm>
#include <charconv>
#include <cmath>

#include "scene/reader.hpp"

namespace tw::scene {
namespace {

using Property = Channel::Property;
using Interpolation = Channel::Interpolation;

/// Unset if the target is no part of a node that is drawn.
std::optional<Channel> read_target(Reader& reader, const Json& target) {
    std::optional<std::size_t> node = gltf::optional_number(target, "node");
    std::string_view path = gltf::text(target, "path");
    if (path == "pointer") {
        constexpr std::string_view nodes = "/nodes/";
        path = gltf::text(extension(target, "KHR_animation_pointer"), "pointer");
        if (path.starts_with(nodes)) {
            const char* const end =
                std::from_chars(path.data() + nodes.size(), path.data() + path.size(), node.emplace()).ptr;
            path.remove_prefix(std::min<std::size_t>(end + 1 - path.data(), path.size()));
            std::ignore = reader.document.get("nodes", *node);
        }
    }
    if (node) {
        if (path == "translation") return Channel{.node = *node, .property = Property::translation, .width = 3};
        if (path == "rotation") return Channel{.node = *node, .property = Property::rotation, .width = 4};
        if (path == "scale") return Channel{.node = *node, .property = Property::scale, .width = 3};
        if (path == "extensions/KHR_node_visibility/visible") {
            return Channel{.node = *node, .property = Property::visible, .width = 1};
        }
        if (path == "weights") {
            const std::size_t width = reader.content.nodes[*node].rest.weights.size();
            if (width == 0) return std::nullopt;
            return Channel{.node = *node, .property = Property::weights, .width = width};
        }
    }
    reader.warn("only nodes and morphs are animated");
    return std::nullopt;
}

/// `checked` holds the accessors of times that are known to be in order.
void read_keys(Reader& reader, const Json& sampler, Channel& channel, std::set<std::size_t>& checked) {
    const std::string_view interpolation = gltf::text(sampler, "interpolation");
    channel.interpolation = interpolation == "CUBICSPLINE"                                     ? Interpolation::cubic
                            : interpolation == "STEP" || channel.property == Property::visible ? Interpolation::step
                                                                                               : Interpolation::linear;
    const std::size_t input = gltf::number(sampler, "input");
    channel.times = reader.values(input, 1, 1, "an animation's times").all;
    channel.values = reader.values(gltf::number(sampler, "output"), 1, 4, "an animation's values").all;
    if (checked.insert(input).second && !(is_finite(Values{channel.times}) && std::ranges::is_sorted(channel.times))) {
        throw Malformed(std::format("has an animation whose times are out of order, in accessors[{}]", input));
    }
    const std::size_t needed =
        channel.times.size() * channel.width * (channel.interpolation == Interpolation::cubic ? 3 : 1);
    if (channel.values.size() == needed) return;
    throw Malformed(
        std::format("has an animation with {} values where its keys need {}", channel.values.size(), needed));
}

/// The shares of two quaternions in the one that lies `part` of the shorter way between them.
std::pair<double, double> spherical_shares(const float* from, const float* to, double part) {
    double cosine = 0;
    for (int axis = 0; axis < 4; ++axis) cosine += static_cast<double>(from[axis]) * to[axis];
    const double sign = cosine < 0 ? -1 : 1;
    if (std::abs(cosine) > 0.9999) return {1 - part, sign * part};
    const double angle = std::acos(std::abs(cosine));
    return {std::sin(angle * (1 - part)) / std::sin(angle), sign * std::sin(angle * part) / std::sin(angle)};
}

void sample(const Channel& channel, float seconds, std::span<double> result) {
    const bool is_cubic = channel.interpolation == Interpolation::cubic;
    const std::size_t width = channel.width;
    // A cubic key is the tangent into it, its value, and the tangent out of it.
    const auto value_of = [&](std::size_t key) { return &channel.values[(is_cubic ? 3 * key + 1 : key) * width]; };
    const std::size_t next = std::ranges::upper_bound(channel.times, seconds) - channel.times.begin();
    const float* const from = value_of(std::max<std::size_t>(next, 1) - 1);
    if (next == 0 || next == channel.times.size() || channel.interpolation == Interpolation::step) {
        std::copy_n(from, width, result.begin());
        return;
    }
    const float* const to = value_of(next);
    const double span = static_cast<double>(channel.times[next]) - channel.times[next - 1];
    const double t = (static_cast<double>(seconds) - channel.times[next - 1]) / span;
    std::pair shares{1 - t, t};
    if (is_cubic) {
        shares = {1 - t * t * (3 - 2 * t), t * t * (3 - 2 * t)};
    } else if (channel.property == Property::rotation) {
        shares = spherical_shares(from, to, t);
    }
    for (std::size_t at = 0; at < width; ++at) {
        result[at] = shares.first * from[at] + shares.second * to[at];
        if (is_cubic) result[at] += span * t * (1 - t) * ((1 - t) * (from + width)[at] - t * (to - width)[at]);
    }
}

}  // namespace

void read_animations(Reader& reader) {
    std::set<std::size_t> checked;
    for (const Json& json : gltf::list(reader.document.json, "animations")) {
        SceneAnimation& animation = reader.scene.animations.emplace_back(
            gltf::name_or_number(json, "Animation", reader.scene.animations.size()));
        std::vector<Channel>& channels = reader.content.animations.emplace_back();
        const Json::array_t& samplers = gltf::list(json, "samplers");
        for (const Json& each : gltf::list(json, "channels")) {
            std::optional<Channel> channel = read_target(reader, child(each, "target"));
            if (!channel) continue;
            const std::size_t sampler = gltf::number(each, "sampler");
            if (sampler >= samplers.size()) throw Malformed("has an animation whose sampler doesn't exist");
            read_keys(reader, samplers[sampler], *channel, checked);
            animation.seconds = std::max<double>(animation.seconds, channel->times.back());
            channels.push_back(*channel);
        }
    }
}

void animate(std::span<const Channel> channels, double seconds, std::span<NodeState> nodes, Work& work) {
    // The keys are floats, so a time that is meant to be a key's must round as that did.
    const auto time = static_cast<float>(seconds);
    for (const Channel& channel : channels) {
        work.check();
        NodeState& node = nodes[channel.node];
        double visible = 0;
        switch (channel.property) {
            case Property::translation:
                sample(channel, time, node.placement.translation);
                break;
            case Property::rotation:
                sample(channel, time, node.placement.rotation);
                break;
            case Property::scale:
                sample(channel, time, node.placement.scale);
                break;
            case Property::weights:
                sample(channel, time, node.weights);
                break;
            case Property::visible:
                sample(channel, time, {&visible, 1});
                node.visible = visible != 0;
                break;
        }
    }
}

}  // namespace tw::scene
