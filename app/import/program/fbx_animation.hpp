#pragma once

#include <deque>
#include <vector>

#include "fbx_mesh.hpp"
#include "fbx_rig.hpp"
#include "fbx_take.hpp"
#include "scene.hpp"

namespace tw::fbx {

/// Gives the scene's first nodes, which stand for the rig's members, their parents and transforms, and makes an
/// animation of each take that drives them. `channels` has those of each of the scene's meshes.
void bake(Rig& rig, const std::deque<Take>& takes, const std::vector<std::vector<ShapeChannel>>& channels,
          Scene& scene);

}  // namespace tw::fbx
