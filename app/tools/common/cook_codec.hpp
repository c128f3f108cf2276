#pragma once

#include <span>

#include <tickwork/assets/texture.hpp>
#include <tickwork/tool/item.hpp>

#include "common/cook_options.hpp"

// Each takes one texture, or the six of a cube, and puts what the user should know in the item's message.

namespace tw {

[[nodiscard]] Codec settle_codec(Item& item, std::span<const Texture> textures, const CookOptions& options, Work& work);

/// Gives the textures the values that the codec is to hold.
void prepare_values(Item& item, std::span<Texture> textures, Codec codec, const CookOptions& options, Work& work);

}  // namespace tw
