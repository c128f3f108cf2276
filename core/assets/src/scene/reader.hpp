#pragma once

// The parts of `make_scene`. They throw `gltf::Malformed` and `UndrawableModel`.

#include <array>
#include <cstdint>
#include <format>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "model/document.hpp"
#include "model/geometry.hpp"
#include "scene/content.hpp"

namespace tw::scene {

using gltf::child;
using gltf::extension;
using gltf::Json;
using gltf::Malformed;
using gltf::numbers;

/// What the parts share.
struct Reader {
    const gltf::Document& document;
    Content& content;
    Scene& scene;
    Work& work;

    std::uint64_t memory = 0;
    std::map<std::size_t, Values> accessors;
    std::map<std::optional<std::size_t>, const Material*> materials;
    /// By the image's index, and whether it is sRGB. `decode_images` fills them.
    std::map<std::pair<std::size_t, bool>, MipChain*> images;
    std::map<std::size_t, bool> decodable_images;
    std::map<std::size_t, gltf::Renumbering> renumberings;  ///< By the number of vertices.

    /// Call it before taking memory: a small file can ask for any amount.
    void reserve(std::uint64_t bytes);
    /// Throws for a scene that is over `max_scene_size`.
    [[noreturn]] void refuse_size() const;
    /// The accessor, which must be stored plainly.
    [[nodiscard]] const Json& plain_accessor(std::size_t index) const;
    /// Decodes an accessor once. It must have from `least` to `most` components, and `what` names it if not.
    [[nodiscard]] Values values(std::size_t index, std::size_t least, std::size_t most, std::string_view what);
    /// Says it once.
    void warn(std::string sentence);
};

[[nodiscard]] Mesh read_mesh(Reader& reader, const Json& mesh);
/// With no index, it gives glTF's default. Its textures don't exist before `decode_images`.
[[nodiscard]] const Material& read_material(Reader& reader, std::optional<std::size_t> index);
void decode_images(Reader& reader, int largest_side);
/// Call it once the nodes are read.
void read_animations(Reader& reader);

}  // namespace tw::scene
