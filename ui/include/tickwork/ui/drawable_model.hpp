#pragma once

// What the panels need in order to show a model. The host draws it on the workers, and gives them the picture.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/ui/previews.hpp>

namespace tw {

/// It looks at `target` with +Y up.
struct ModelCamera {
    std::array<double, 3> target{};
    double radius = 1;  ///< A sphere of this size about the target just fits the picture.
    double yaw = 0;     ///< In radians. At 0 the camera is on the +Z side, and at π/2 on the +X side.
    double pitch = 0;   ///< In radians above the target.

    bool operator==(const ModelCamera&) const = default;
};

/// All that decides a picture of a model. Colours are `ImU32`.
struct ModelShot {
    ModelCamera camera;
    std::optional<std::size_t> animation;
    double seconds = 0;
    PixelSize size;
    bool antialias = true;
    std::uint32_t background = 0;
    std::optional<std::uint32_t> wireframe;
    std::optional<std::uint32_t> bounds;
    float line_width = 1;  ///< In pixels.

    bool operator==(const ModelShot&) const = default;
};

struct ModelPicture {
    GpuImage image;
    std::array<double, 3> extent{};  ///< The sides of the model's box, in that pose.
};

struct ModelAnimation {
    std::string name;
    double seconds = 0;
};

class DrawableModel {
public:
    virtual ~DrawableModel() = default;

    /// The task may outlive this object.
    [[nodiscard]] virtual Task<ModelPicture> draw(const ModelShot& shot) const = 0;
    /// A camera for all of an animation, which is `fitted_camera` unless it leaves that. The task may outlive this too.
    [[nodiscard]] virtual Task<ModelCamera> fit(std::size_t animation) const = 0;

    ModelCamera fitted_camera;  ///< It shows all of the model at rest.
    std::vector<ModelAnimation> animations;
    std::uint64_t triangles = 0;
};

}  // namespace tw
