#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tickwork/assets/model_fbx.hpp>

#include "transform.hpp"

namespace tw::fbx {

/// The properties that place a model, and their values.
inline constexpr std::array<std::string_view, 9> placement_names{"Lcl Translation", "Lcl Rotation",  "Lcl Scaling",
                                                                 "PreRotation",     "PostRotation",  "RotationOffset",
                                                                 "RotationPivot",   "ScalingOffset", "ScalingPivot"};
using Placement = std::array<Vec3, placement_names.size()>;

/// A file's models, and how FBX's pivots and ways of inheriting scale come to one glTF transform for each.
class Rig {
public:
    struct Member {
        const Object* model = nullptr;
        std::optional<std::size_t> parent;
        Placement rest;
        AxisOrder order = xyz_order;
        bool uses_joint_orientation = true;
        /// Whether its parent's scale acts along its own axes or not at all, where in glTF it acts along the parent's.
        bool inherits_apart = false;
        bool ignores_parent_scale = false;
        /// Its parent in the output: a higher ancestor, once its own parent has proved to skew it.
        std::optional<std::size_t> anchor;
        /// Applied last, to point a camera or a light as glTF does.
        std::optional<Quat> aim;
    };

    explicit Rig(const File& file);

    /// Parents come before their children.
    [[nodiscard]] const std::vector<Member>& members() const { return members_; }
    [[nodiscard]] std::optional<std::size_t> find(const Object* model) const;
    [[nodiscard]] double metres_per_unit() const { return std::abs(to_gltf_.scale.x); }
    /// `turn` takes each axis to an axis. The member has no children.
    void aim(std::size_t member, const Quat& turn) { members_[member].aim = turn; }

    /// Returns a member's transform under its anchor, with its ancestors as they were last placed.
    Transform place(std::size_t member, const Placement& placement);
    /// How often an anchor has changed, which outdates the transforms returned before.
    [[nodiscard]] std::size_t anchor_changes() const { return anchor_changes_; }

private:
    struct Placed {
        /// With no scale. It is under the parent, less the parent's scale if the member inherits apart.
        Transform rigid;
        Vec3 scale;
        /// The part of the scale that is inherited.
        Vec3 inherited{1, 1, 1};
    };

    void add(const Object& model, std::optional<std::size_t> parent);
    [[nodiscard]] Transform under_anchor(std::size_t member);

    std::vector<Member> members_;
    std::vector<Placed> placed_;
    std::unordered_map<const Object*, std::size_t> indices_;
    /// To metres, with Y up and Z in front.
    Transform to_gltf_;
    std::size_t anchor_changes_ = 0;
};

}  // namespace tw::fbx
