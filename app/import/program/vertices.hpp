#pragma once

#include <assimp/scene.h>

namespace tw {

/// Makes normals, UVs and colours what glTF requires: of unit length, in two dimensions, and from 0 to 1.
void prepare_vertices(aiScene& scene, bool is_obj);

}  // namespace tw
