#pragma once

#include <cstdint>
#include <memory>

#include <tickwork/assets/model_scene.hpp>
#include <tickwork/ui/drawable_model.hpp>

#include "uploader.hpp"

namespace tw {

/// For a worker. It is null if the scene shows nothing, and no animation could change that.
[[nodiscard]] std::shared_ptr<const DrawableModel> make_scene_drawer(const Scene& scene, std::uint64_t triangles,
                                                                     const Workers& workers, const Uploader& upload,
                                                                     Work& work);

}  // namespace tw
