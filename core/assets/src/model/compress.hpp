#pragma once

// The parts of `compress_model`.

#include "model/packer.hpp"
#include "model/rest_pose.hpp"

namespace tw::gltf {

/// Puts the rounded attributes of meshes in the packer.
void round_meshes(Document& document, const RestPose& pose, Packer& packer, Work& work);

/// Puts the rounded keys of animations in the packer, less those that interpolation gives back.
void round_animations(Document& document, const RestPose& pose, Packer& packer, Work& work);

/// Makes an animation's equal samplers one, and removes those that no channel uses.
void merge_samplers(Json& animation);

}  // namespace tw::gltf
