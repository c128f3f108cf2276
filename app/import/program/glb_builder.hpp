#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <tickwork/assets/model_surface.hpp>

namespace tw {

using Json = nlohmann::json;

/// A glTF document whose data is in one buffer.
struct GlbBuilder {
    Json json{{"asset", {{"version", "2.0"}, {"generator", "Tickwork"}}}};
    std::string data;
    std::set<std::string> extensions;

    /// Each of these adds to a top-level list, and returns the index.
    std::size_t add(const char* list, Json object) {
        json[list].push_back(std::move(object));
        return json[list].size() - 1;
    }

    std::size_t add_view(std::string_view bytes) {
        const std::size_t offset = data.size();
        data.append(bytes).append((4 - bytes.size() % 4) % 4, '\0');
        return add("bufferViews", {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
    }

    /// Returns the object of one of `owner`'s extensions.
    Json& extend(Json& owner, const char* extension) {
        extensions.insert(extension);
        return owner["extensions"][extension];
    }
};

/// Returns the glTF material for a surface on a mesh that has these UV sets. Its maps are left for `embed_textures` to
/// put in place, and their images and textures are added, each once.
[[nodiscard]] Json make_material(GlbBuilder& glb, const Surface& surface, std::span<const std::string> uv_names,
                                 std::set<std::string>& notes);

}  // namespace tw
