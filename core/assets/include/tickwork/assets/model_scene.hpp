#pragma once

// Draws models on the processor: `make_scene` once, `pose_scene` for each moment, and `draw_pose` for each picture.
// Scenes and poses never change, so copies share their data and any thread may read them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/model.hpp>
#include <tickwork/base/file.hpp>

namespace tw {

namespace scene {
struct Content;
struct PosedContent;
}  // namespace scene

/// The most triangles, and the most vertices, that a scene shows. A mesh counts once for each node that shows it.
inline constexpr std::uint64_t max_scene_size = 30'000'000;

/// The model may be sound, but it is compressed or too large.
class UndrawableModel : public FileError {
public:
    using FileError::FileError;
};

struct SceneOptions {
    /// Larger textures are reduced. So are all, if together they would take over a gigabyte.
    int texture_side = 4096;
    bool with_animations = true;
};

struct SceneAnimation {
    std::string name;
    double seconds = 0;
};

struct SceneTexture {
    std::string name;
    ImageSize size;  ///< As its file has it.
};

/// A model's default scene, decoded. It doesn't need the model any more.
struct Scene {
    std::uint64_t triangles = 0;  ///< A mesh counts once for each copy that the scene has.
    std::vector<SceneAnimation> animations;
    std::vector<SceneTexture> textures;
    /// What is drawn otherwise than the file says, as sentences. Missing files are in `Model::references()`.
    std::vector<std::string> warnings;
    std::shared_ptr<const scene::Content> content;
};

/// Throws `FileError` for a damaged model. A texture that is missing or damaged is left out.
/// The model changes only if it was converted: its materials gain their textures, as they would in a GLB.
[[nodiscard]] Scene make_scene(Model& model, const SceneOptions& options, Work& work);

using ScenePoint = std::array<double, 3>;

/// A scene at one moment, with its skins and morphs applied.
struct Pose {
    /// Whether it shows anything. If so, the box from `low` to `high` holds it all, and so does a sphere of `radius`
    /// about the box's centre.
    bool is_empty = true;
    ScenePoint low{};
    ScenePoint high{};
    double radius = 0;
    std::shared_ptr<const scene::PosedContent> content;
};

/// With no animation, the scene is at rest. Before its first key and after its last, an animation holds still.
[[nodiscard]] Pose pose_scene(const Scene& scene, std::optional<std::size_t> animation, double seconds, Work& work);

/// It looks at `target` with +Y up, and sees 30° across the picture's shorter side.
struct OrbitCamera {
    ScenePoint target{};
    double radius = 1;    ///< A sphere of this size about the target just fits. It is above 0.
    double yaw = 0.6;     ///< In radians. At 0 the camera is on the +Z side, and at π/2 on the +X side.
    double pitch = 0.35;  ///< In radians above the target.
};

/// Looks from the front and a little from the side and above, and shows all of the pose however it is then turned.
/// If nearly all faces are turned away from there, it looks from behind or from below.
[[nodiscard]] OrbitCamera fit_camera(const Pose& pose);
/// The same, but as near as shows all of the pose from that one side, for a small picture.
[[nodiscard]] OrbitCamera close_camera(const Pose& pose, Work& work);
/// `at_rest` if an animation stays about where that looks, and else a camera that shows the whole of its way.
[[nodiscard]] OrbitCamera fit_animation(const Scene& scene, std::size_t animation, const OrbitCamera& at_rest,
                                        Work& work);

using Rgba8 = std::array<std::uint8_t, 4>;

struct DrawOptions {
    ImageSize size{256, 256};
    bool antialias = true;
    Rgba8 background{};
    /// If set, the edges of the triangles in sight are drawn in this colour.
    std::optional<Rgba8> wireframe;
    /// If set, the pose's box is drawn in this colour.
    std::optional<Rgba8> bounds;
    /// In pixels. Points are three times as wide.
    float line_width = 1;
};

/// Returns 8-bit sRGB with alpha, the same with any number of workers. The light is that of a grey sky and of two
/// lamps that move with the camera, and the tone mapping is Khronos PBR Neutral.
[[nodiscard]] Image draw_pose(const Pose& pose, const OrbitCamera& camera, const DrawOptions& options, Work& work);

}  // namespace tw
