#pragma once

#include <assimp/scene.h>

namespace tw {

/// Makes each skinned vertex's weights add up to 1, as glTF requires. One with no bone follows its mesh's own node.
void prepare_skins(aiScene& scene);

}  // namespace tw
