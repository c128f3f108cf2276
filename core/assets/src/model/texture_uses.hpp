#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <tickwork/assets/role.hpp>

#include "model/document.hpp"

namespace tw::gltf {

/// A slot of a material that shows a texture.
struct TextureUse {
    std::string_view slot;       ///< Such as "normalTexture".
    const Json* info = nullptr;  ///< The object with the texture's index.
    std::optional<Role> role;    ///< Unset for a slot that isn't known.
    bool is_clear = false;       ///< The material takes its opacity from the texture's alpha.
};

/// Those in its extensions too.
[[nodiscard]] std::vector<TextureUse> texture_uses(const Json& material);

/// The images that a texture may show. Those of its extensions come first, as a viewer prefers them.
[[nodiscard]] std::vector<std::size_t> sources_of(const Document& document, const Json& texture);

/// The images that materials show. One's role is colour if any slot says so, and otherwise data.
[[nodiscard]] std::map<std::size_t, Role> shown_images(const Document& document);

/// An empty object if the texture has no sampler.
[[nodiscard]] const Json& sampler_of(const Document& document, const Json& texture);
/// Whether a sampler blends the pixels that it enlarges.
[[nodiscard]] bool is_filtered(const Json& sampler);

}  // namespace tw::gltf
