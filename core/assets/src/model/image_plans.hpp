#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/assets/role.hpp>

#include "model/document.hpp"

namespace tw::gltf {

inline constexpr const char* basis_extension = "KHR_texture_basisu";

/// How materials show a texture, which decides how its image may be filtered.
struct Viewing {
    /// Unset if no slot that is known shows it.
    std::optional<Role> role;
    bool repeats = true;
    bool is_filtered = true;
    /// Some known slot shows its colour whatever its alpha.
    bool is_solid = false;
    /// The threshold of an alpha test, in the texture's own alpha.
    std::optional<double> cutoff;

    /// Takes in another use. Colour must not meet any other role.
    void add(const Viewing& other);
};

/// One image, for the textures that need the same of it.
struct ImagePlan {
    std::size_t image = 0;
    Viewing viewing;
    /// It is to become the textures' only image, as KTX2.
    bool cooks = false;
    std::vector<std::size_t> textures;
};

/// If the settings would change a texture, it becomes several where it is shown both as colour and as something else,
/// or has transparency that materials treat in different ways.
[[nodiscard]] std::vector<ImagePlan> plan_images(Document& document, const TextureSettings& settings, Work& work);

}  // namespace tw::gltf
