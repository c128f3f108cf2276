#pragma once

#include <assimp/scene.h>

namespace tw {

/// Restates each material so that Assimp's glTF writer keeps its look, and gives its texture paths as URIs.
/// Embedded textures lose the paths that they once had.
void prepare_materials(aiScene& scene, bool is_obj);

}  // namespace tw
