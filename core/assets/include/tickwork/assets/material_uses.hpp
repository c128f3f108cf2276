#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// An image file that a material uses.
struct MaterialUse {
    /// As the file has it, less any percent-encoding. It may be absolute, and may have either kind of slash.
    std::string path;
    /// As the format names it: "normalTexture", "map_Kd", "DiffuseColor".
    std::string slot;
    /// Empty if the slot doesn't say, as a bump slot holds either heights or normals.
    std::optional<Role> role;
    /// The material says that this colour shows whatever the image's alpha is.
    bool is_solid = false;
    /// It is a specular map, and the file means a strength, not a colour.
    bool is_strength = false;
    /// The material says that the image's alpha cuts it out or blends it.
    bool is_clear = false;

    bool operator==(const MaterialUse&) const = default;
};

/// Lists the uses in a .gltf, .glb, .mtl or .fbx file, each once. It opens no other file and unpacks no geometry.
/// A path that isn't UTF-8 is listed both as it is and as Latin-1. Images with no path, and slots that are damaged,
/// are left out. Throws `FileError` if the file is damaged or of another kind.
[[nodiscard]] std::vector<MaterialUse> read_material_uses(const std::filesystem::path& file, Work& work);

}  // namespace tw
