#include "fbx_rig.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace tw::fbx {
namespace {

Transform read_axes_and_unit(const Properties& settings) {
    const double unit = settings.number("UnitScaleFactor", 1) / 100;
    if (!std::isnormal(unit) || unit < 0) throw Unreadable("its unit is not a length");
    aiMatrix3x3t<double> matrix(0, 0, 0, 0, 0, 0, 0, 0, 0);
    constexpr std::array names{"CoordAxis", "UpAxis", "FrontAxis"};
    for (unsigned row = 0; row < 3; ++row) {
        const std::int64_t axis = settings.integer(names[row], row);
        if (axis >= 0 && axis < 3)
            matrix[row][axis] = settings.number(std::format("{}Sign", names[row]), 1) < 0 ? -1 : 1;
    }
    // Left-handed axes are a rotation and a scale of -1.
    const double sign = matrix.Determinant();
    if (sign == 0) return {.scale = Vec3(unit)};
    for (unsigned cell = 0; cell < 9; ++cell) matrix[cell / 3][cell % 3] *= sign;
    return {.rotation = Quat(matrix), .scale = Vec3(sign * unit)};
}

bool is_link_to_model(const Connection& link) { return link.object->kind == "Model" && link.property.empty(); }

Transform own_transform(const Rig::Member& member, const Placement& placement) {
    const auto& [translation, angles, scale, before, after, offset, pivot, scale_offset, scale_pivot] = placement;
    Quat rotation = from_euler(angles, member.order);
    if (member.uses_joint_orientation) rotation = from_euler(before) * rotation * inverse(from_euler(after));
    const Vec3 from_pivot = scale_offset + scale_pivot - times(scale, scale_pivot) - pivot;
    return {translation + offset + pivot + rotation.Rotate(from_pivot), rotation, scale};
}

/// What stands for `inner` under a parent that adds `scale`, if that needs no skew.
std::optional<Transform> without_scale(Transform inner, const Vec3& scale) {
    if (std::min({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)}) < 1e-9) return std::nullopt;
    const Vec3 undo(1 / scale.x, 1 / scale.y, 1 / scale.z);
    inner.translation = times(inner.translation, undo);
    for (unsigned axis = 0; axis < 3; ++axis) {
        Vec3 direction;
        direction[axis] = 1;
        direction = inverse(inner.rotation).Rotate(times(undo, inner.rotation.Rotate(direction)));
        if (std::abs(direction[axis]) < direction.Length() * (1 - 1e-6)) return std::nullopt;
        inner.scale[axis] *= direction[axis];
    }
    return inner;
}

}  // namespace

Rig::Rig(const File& file) : to_gltf_(read_axes_and_unit(file.settings())) {
    std::size_t count = 0;
    for (const Object& object : file.objects()) {
        if (object.kind != "Model") continue;
        ++count;
        if (std::ranges::none_of(object.outputs, is_link_to_model)) add(object, std::nullopt);
    }
    for (std::size_t parent = 0; parent < members_.size(); ++parent) {
        for (const Connection& link : members_[parent].model->inputs) {
            if (is_link_to_model(link)) add(*link.object, parent);
        }
    }
    if (members_.size() != count) throw Unreadable("a node is its own ancestor");
    placed_.resize(members_.size());
}

void Rig::add(const Object& model, std::optional<std::size_t> parent) {
    if (const auto [entry, is_new] = indices_.try_emplace(&model, members_.size()); !is_new) {
        if (members_[entry->second].parent == parent) return;
        throw Unreadable(std::format("the node \"{}\" has two parents", model.name));
    }
    const Properties& values = model.properties;
    Member member{.model = &model, .parent = parent, .anchor = parent};
    for (std::size_t index = 0; index < placement_names.size(); ++index) {
        const double otherwise = placement_names[index] == "Lcl Scaling" ? 1 : 0;
        member.rest[index] = to_vector(values.triple(placement_names[index], {otherwise, otherwise, otherwise}));
    }
    member.uses_joint_orientation =
        values.number("RotationActive", 1) != 0 && values.number("RotationSpaceForLimitOnly") == 0;
    constexpr std::array<AxisOrder, 6> orders{{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    const auto order = static_cast<std::size_t>(values.integer("RotationOrder"));
    if (member.uses_joint_orientation && order < orders.size()) member.order = orders[order];
    const std::int64_t inheritance = values.integer("InheritType", 1);
    member.inherits_apart = parent && (inheritance == 0 || inheritance == 2);
    member.ignores_parent_scale = inheritance == 2;
    members_.push_back(member);
}

std::optional<std::size_t> Rig::find(const Object* model) const {
    const auto found = indices_.find(model);
    return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

Transform Rig::place(std::size_t index, const Placement& placement) {
    const Member& member = members_[index];
    Transform transform = own_transform(member, placement);
    Placed& placed = placed_[index];
    placed = {.rigid = {transform.translation, transform.rotation}, .scale = transform.scale};
    if (member.inherits_apart) {
        const Placed& parent = placed_[*member.parent];
        placed.inherited = member.ignores_parent_scale ? parent.inherited : parent.scale;
        placed.scale = times(placed.scale, placed.inherited);
        placed.rigid.translation = times(transform.translation, parent.scale);
        // Both ways of inheriting agree on a scale that is the same on every axis.
        const bool is_as_gltf =
            member.anchor == member.parent && placed.inherited == parent.scale && parent.scale == Vec3(parent.scale.x);
        if (!is_as_gltf) transform = under_anchor(index);
    }
    if (!member.anchor) transform = to_gltf_.after(transform);
    if (member.aim) {
        const Vec3 scale = transform.scale;
        for (unsigned axis = 0; axis < 3; ++axis) {
            Vec3 direction;
            direction[axis] = 1;
            direction = member.aim->Rotate(direction);
            transform.scale[axis] = times(direction, direction) * scale;
        }
        transform.rotation = transform.rotation * *member.aim;
    }
    return transform;
}

Transform Rig::under_anchor(std::size_t index) {
    Member& member = members_[index];
    Transform transform = placed_[index].rigid;
    transform.scale = placed_[index].scale;
    // At each step, the transform is under `above` less that one's scale.
    for (std::size_t above = *member.parent;; above = *members_[above].parent) {
        if (member.anchor == above) {
            if (const std::optional<Transform> fitted = without_scale(transform, placed_[above].scale)) return *fitted;
            member.anchor = members_[above].parent;
            ++anchor_changes_;
        }
        transform = placed_[above].rigid.after(transform);
        if (!members_[above].inherits_apart) return transform;
    }
}

}  // namespace tw::fbx
