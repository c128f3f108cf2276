#include "fbx_animation.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "thin_keys.hpp"

namespace tw::fbx {
namespace {

using Path = Track::Path;

/// The most numbers that one take is sampled to, which is a gigabyte.
constexpr std::size_t max_samples = 250'000'000;

void append(std::vector<float>& values, Path path, const Transform& transform) {
    if (path != Path::rotation) {
        const Float3 vector = to_floats(path == Path::scale ? transform.scale : transform.translation);
        values.insert(values.end(), vector.begin(), vector.end());
        return;
    }
    // A quaternion and its negative are one rotation. The one nearer the last key spares a viewer the long way round.
    const std::array parts{transform.rotation.x, transform.rotation.y, transform.rotation.z, transform.rotation.w};
    double likeness = 0;
    for (std::size_t part = 0; part < 4 && !values.empty(); ++part)
        likeness += parts[part] * values[values.size() - 4 + part];
    for (const double part : parts) values.push_back(static_cast<float>(likeness < 0 ? -part : part));
}

class TakeBaker {
public:
    TakeBaker(Rig& rig, const Take& take, const std::vector<std::vector<ShapeChannel>>& channels, const Scene& scene)
        : rig_(rig), take_(take) {
        std::vector<bool> moves(rig.members().size());
        for (std::size_t node = 0; node < moves.size(); ++node) {
            const Rig::Member& member = rig.members()[node];
            Mover mover{.node = node};
            const std::size_t known = driven_.size();
            for (std::size_t index = 0; index < placement_names.size(); ++index) {
                mover.properties[index] = find(member.model, placement_names[index]);
            }
            moves[node] = driven_.size() > known || (member.inherits_apart && moves[*member.parent]);
            if (moves[node]) movers_.push_back(mover);
            refuse_quaternion_curves(*member.model);
            if (const std::optional<std::size_t> mesh = scene.nodes[node].mesh) add_morpher(node, channels[*mesh]);
        }
    }

    Animation run() {
        Animation animation{.name = take_.name()};
        std::vector<double> times = take_.sample_times(driven_);
        if (times.empty() && !is_pose()) return animation;
        if (times.empty()) times.push_back(0);
        const auto stored = [start = times.front()](double time) { return static_cast<float>(time - start); };
        times.erase(std::ranges::unique(times, {}, stored).begin(), times.end());
        if (times.size() * (10 * movers_.size() + shape_count_) > max_samples) {
            throw Unreadable(std::format("the take \"{}\" is too long to bake: split it", take_.name()));
        }
        std::vector<Track>& tracks = animation.tracks;
        for (const Mover& mover : movers_) {
            for (const Path path : {Path::translation, Path::rotation, Path::scale})
                tracks.push_back({mover.node, path});
        }
        for (const Morpher& morpher : morphers_) tracks.push_back({morpher.node, Path::weights});
        for (const double time : times) sample(time, tracks);
        for (Track& track : tracks) {
            if (!std::ranges::all_of(track.values, [](float value) { return std::isfinite(value); })) {
                throw Unreadable(std::format("the take \"{}\" has a value that is not a finite number", take_.name()));
            }
            track.times.resize(times.size());
            std::ranges::transform(times, track.times.begin(), stored);
            thin_keys(track, jump_time);
        }
        return animation;
    }

private:
    struct Mover {
        std::size_t node = 0;
        std::array<const Take::Property*, placement_names.size()> properties{};
    };

    struct Morpher {
        std::size_t node = 0;
        std::vector<std::pair<const ShapeChannel*, const Take::Property*>> channels;
    };

    const Take::Property* find(const Object* object, std::string_view name) {
        const Take::Property* const property = take_.find(object, name);
        if (property != nullptr) driven_.push_back(property);
        return property;
    }

    /// Whether a take that has no keys still holds something away from its rest.
    [[nodiscard]] bool is_pose() const {
        const auto differs = [](const Take::Property* property, const Vec3& rest, const AxisOrder& order) {
            return property != nullptr && (property->at(0, rest, order) - rest).Length() > 1e-4 * (1 + rest.Length());
        };
        for (const auto& [node, properties] : movers_) {
            const Rig::Member& member = rig_.members()[node];
            for (std::size_t index = 0; index < properties.size(); ++index) {
                if (differs(properties[index], member.rest[index], member.order)) return true;
            }
        }
        return std::ranges::any_of(morphers_, [](const Morpher& morpher) {
            return std::ranges::any_of(morpher.channels, [](const auto& driven) {
                const auto& [channel, property] = driven;
                return property != nullptr &&
                       std::abs(property->at(0, Vec3(channel->percent)).x - channel->percent) > 0.01;
            });
        });
    }

    /// How rotations are interpolated makes no difference if every frame has a key.
    void refuse_quaternion_curves(const Object& model) const {
        const Take::Property* const rotation = take_.find(&model, "Lcl Rotation");
        if (rotation == nullptr || model.properties.integer("QuaternionInterpolate") == 0) return;
        const auto has_gap = [&](const Curve::Key& a, const Curve::Key& b) {
            return b.time - a.time > 1.5 * take_.frame_time() && a.value != b.value;
        };
        for (const Take::Driver& driver : rotation->drivers) {
            for (const Curve* const curve : driver.curves) {
                if (curve == nullptr || std::ranges::adjacent_find(curve->keys(), has_gap) == curve->keys().end())
                    continue;
                throw Unreadable(std::format(
                    "the node \"{}\" has quaternion curves, which are not evaluated: bake the animation", model.name));
            }
        }
    }

    void add_morpher(std::size_t node, const std::vector<ShapeChannel>& channels) {
        Morpher morpher{.node = node};
        const std::size_t known = driven_.size();
        for (const ShapeChannel& channel : channels) {
            morpher.channels.emplace_back(&channel, find(channel.object, "DeformPercent"));
            shape_count_ += channel.peaks.size();
        }
        if (driven_.size() > known) morphers_.push_back(std::move(morpher));
    }

    void sample(double time, std::vector<Track>& tracks) {
        auto track = tracks.begin();
        for (const auto& [node, properties] : movers_) {
            const Rig::Member& member = rig_.members()[node];
            Placement placement = member.rest;
            for (std::size_t index = 0; index < placement.size(); ++index) {
                if (properties[index] != nullptr)
                    placement[index] = properties[index]->at(time, placement[index], member.order);
            }
            const Transform transform = rig_.place(node, placement);
            for (int part = 0; part < 3; ++part, ++track) append(track->values, track->path, transform);
        }
        for (const Morpher& morpher : morphers_) {
            for (const auto& [channel, property] : morpher.channels) {
                channel->weigh(property != nullptr ? property->at(time, Vec3(channel->percent)).x : channel->percent,
                               track->values);
            }
            ++track;
        }
    }

    Rig& rig_;
    const Take& take_;
    std::vector<Mover> movers_;
    std::vector<Morpher> morphers_;
    std::vector<const Take::Property*> driven_;
    std::size_t shape_count_ = 0;
};

void place_at_rest(Rig& rig, Scene& scene) {
    for (std::size_t node = 0; node < rig.members().size(); ++node) {
        scene.nodes[node].transform = rig.place(node, rig.members()[node].rest);
        scene.nodes[node].parent = rig.members()[node].anchor;
    }
}

/// A track that stays at rest is still needed if another animation moves the same thing, to bring it back.
void drop_idle_tracks(Scene& scene) {
    std::set<std::pair<std::size_t, Path>> moved;
    for (const Animation& animation : scene.animations) {
        for (const Track& track : animation.tracks) {
            const Node& node = scene.nodes[track.node];
            std::vector<float> rest;
            if (track.path == Path::weights) {
                for (const Shape& shape : scene.meshes[*node.mesh].shapes)
                    rest.push_back(static_cast<float>(shape.weight));
            } else {
                append(rest, track.path, node.transform);
            }
            if (!stays_at(track, rest)) moved.emplace(track.node, track.path);
        }
    }
    for (Animation& animation : scene.animations) {
        // glTF has no animation without a track.
        Track first = animation.tracks.front();
        std::erase_if(animation.tracks, [&](const Track& track) { return !moved.contains({track.node, track.path}); });
        if (animation.tracks.empty()) animation.tracks.push_back(std::move(first));
    }
}

}  // namespace

void bake(Rig& rig, const std::deque<Take>& takes, const std::vector<std::vector<ShapeChannel>>& channels,
          Scene& scene) {
    // Any frame may show that a node needs another parent, and then all its frames are made again.
    for (std::optional<std::size_t> changes; changes != rig.anchor_changes();) {
        place_at_rest(rig, scene);
        changes = rig.anchor_changes();
        scene.animations.clear();
        for (const Take& take : takes) {
            Animation animation = TakeBaker(rig, take, channels, scene).run();
            if (animation.tracks.empty()) continue;
            scene.animations.push_back(std::move(animation));
            place_at_rest(rig, scene);
        }
    }
    drop_idle_tracks(scene);
}

}  // namespace tw::fbx
