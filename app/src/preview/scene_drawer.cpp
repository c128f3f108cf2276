#include "scene_drawer.hpp"

#include <bit>
#include <format>
#include <mutex>

#include <tickwork/tool/with_work.hpp>

namespace tw {
namespace {

/// A scene that keeps its last pose, since the camera moves more often than the time does. It is for workers.
class PosedScene {
public:
    PosedScene(Scene scene, Pose rest) : scene_(std::move(scene)), last_(Moment(), std::move(rest)) {}

    [[nodiscard]] Pose at(std::optional<std::size_t> animation, double seconds, Work& work) {
        const Moment moment{animation, animation ? seconds : 0};
        if (const std::scoped_lock lock(mutex_); last_.first == moment) return last_.second;
        Pose pose = pose_scene(scene_, animation, seconds, work);
        const std::scoped_lock lock(mutex_);
        last_ = {moment, pose};
        return pose;
    }

private:
    using Moment = std::pair<std::optional<std::size_t>, double>;

    Scene scene_;
    std::mutex mutex_;
    std::pair<Moment, Pose> last_;
};

using SharedScene = std::shared_ptr<const std::unique_ptr<PosedScene>>;

Rgba8 to_rgba(std::uint32_t color) {
    static_assert(std::endian::native == std::endian::little, "red is the lowest byte of an ImU32");
    return std::bit_cast<Rgba8>(color);
}

DrawOptions options_of(const ModelShot& shot) {
    return {.size = {shot.size.width, shot.size.height},
            .antialias = shot.antialias,
            .background = to_rgba(shot.background),
            .wireframe = shot.wireframe ? std::optional(to_rgba(*shot.wireframe)) : std::nullopt,
            .bounds = shot.bounds ? std::optional(to_rgba(*shot.bounds)) : std::nullopt,
            .line_width = shot.line_width};
}

Task<ModelPicture> draw_shot(Workers workers, Uploader upload, SharedScene scene, ModelShot shot) {
    ModelPicture picture;
    const Held<Image> image = co_await with_work([&](Work& work) {
        const Pose pose = (*scene)->at(shot.animation, shot.seconds, work);
        for (std::size_t axis = 0; axis < 3; ++axis) picture.extent[axis] = pose.high[axis] - pose.low[axis];
        const ModelCamera& camera = shot.camera;
        return Held(workers,
                    draw_pose(pose, {camera.target, camera.radius, camera.yaw, camera.pitch}, options_of(shot), work));
    });
    picture.image = {upload(image->row(0), shot.size), shot.size};
    co_return picture;
}

class SceneDrawer final : public DrawableModel {
public:
    SceneDrawer(Workers workers, Uploader upload, SharedScene scene)
        : workers_(std::move(workers)), upload_(std::move(upload)), scene_(std::move(scene)) {}

    [[nodiscard]] Task<ModelPicture> draw(const ModelShot& shot) const override {
        return draw_shot(workers_, upload_, scene_, shot);
    }

private:
    Workers workers_;
    Uploader upload_;
    SharedScene scene_;
};

}  // namespace

std::shared_ptr<const DrawableModel> make_scene_drawer(const Scene& scene, std::uint64_t triangles,
                                                       const Workers& workers, const Uploader& upload, Work& work) {
    const Pose rest = pose_scene(scene, std::nullopt, 0, work);
    if (rest.is_empty && (scene.animations.empty() || triangles == 0)) return nullptr;
    const OrbitCamera camera = fit_camera(rest);
    auto drawer =
        std::make_shared<SceneDrawer>(workers, upload, share_large(workers, std::make_unique<PosedScene>(scene, rest)));
    drawer->fitted_camera = {camera.target, camera.radius, camera.yaw, camera.pitch};
    for (const SceneAnimation& animation : scene.animations)
        drawer->animations.push_back({std::format("{:.200}", animation.name), animation.seconds});
    drawer->triangles = triangles;
    return drawer;
}

}  // namespace tw
