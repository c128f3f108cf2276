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

    [[nodiscard]] const Scene& scene() const { return scene_; }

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

OrbitCamera to_orbit(const ModelCamera& camera) { return {camera.target, camera.radius, camera.yaw, camera.pitch}; }

ModelCamera from_orbit(const OrbitCamera& camera) { return {camera.target, camera.radius, camera.yaw, camera.pitch}; }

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
        return Held(workers, draw_pose(pose, to_orbit(shot.camera), options_of(shot), work));
    });
    picture.image = {upload(image->row(0), shot.size), shot.size};
    co_return picture;
}

Task<ModelCamera> fit_on_worker(SharedScene scene, std::size_t animation, ModelCamera at_rest) {
    auto fit = [=](Work& work) { return fit_animation((*scene)->scene(), animation, to_orbit(at_rest), work); };
    co_return from_orbit(co_await with_work(std::move(fit)));
}

class SceneDrawer final : public DrawableModel {
public:
    SceneDrawer(Workers workers, Uploader upload, SharedScene scene)
        : workers_(std::move(workers)), upload_(std::move(upload)), scene_(std::move(scene)) {}

    [[nodiscard]] Task<ModelPicture> draw(const ModelShot& shot) const override {
        return draw_shot(workers_, upload_, scene_, shot);
    }
    [[nodiscard]] Task<ModelCamera> fit(std::size_t animation) const override {
        return fit_on_worker(scene_, animation, fitted_camera);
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
    // Triangles that are scaled to nothing don't show, though a lone point does.
    const bool shows_nothing = rest.is_empty || (rest.radius == 0 && scene.triangles > 0);
    if (shows_nothing && (scene.animations.empty() || triangles == 0)) return nullptr;
    auto drawer =
        std::make_shared<SceneDrawer>(workers, upload, share_large(workers, std::make_unique<PosedScene>(scene, rest)));
    drawer->fitted_camera = from_orbit(fit_camera(rest));
    for (const SceneAnimation& animation : scene.animations)
        drawer->animations.push_back({std::format("{:.200}", animation.name), animation.seconds});
    drawer->triangles = triangles;
    return drawer;
}

}  // namespace tw
