// Draws a model as the preview does, writes the picture, and prints the camera and the times as JSON:
//   draw_model_bench MODEL PICTURE.png WIDTH HEIGHT YAW [ANIMATION SECONDS]

#include <algorithm>
#include <chrono>
#include <format>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/model_scene.hpp>
#include <tickwork/import/load_model.hpp>
#include <tickwork/tool/with_work.hpp>

namespace {

/// The fastest of five.
template <class F>
double milliseconds_of(F action) {
    std::vector<double> times;
    for (int round = 0; round < 5; ++round) {
        const auto start = std::chrono::steady_clock::now();
        action();
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    return std::ranges::min(times);
}

void draw(tw::Model& model, const std::vector<std::string>& words, tw::Work& work) {
    const tw::Scene scene = tw::make_scene(model, {}, work);
    const bool is_animated = words.size() == 8;
    const auto animation = is_animated ? std::optional<std::size_t>(std::stoul(words[6])) : std::nullopt;
    tw::Pose pose;
    const double posing =
        milliseconds_of([&] { pose = tw::pose_scene(scene, animation, is_animated ? std::stod(words[7]) : 0, work); });
    tw::OrbitCamera camera = tw::fit_camera(pose);
    camera.yaw = std::stod(words[5]);

    tw::DrawOptions options{.size = {std::stoi(words[3]), std::stoi(words[4])}, .background = {56, 58, 64, 255}};
    tw::Image image;
    const auto time_drawing = [&](bool antialias) {
        options.antialias = antialias;
        return milliseconds_of([&] { image = tw::draw_pose(pose, camera, options, work); });
    };
    const double draft = time_drawing(false);
    const double full = time_drawing(true);
    tw::MemorySink png;
    tw::write_png(image, png, work);
    std::ofstream(words[2], std::ios::binary) << tw::to_text(png.bytes());
    std::cout << std::format(R"({{"target": [{}, {}, {}], "radius": {}, "yaw": {}, "pitch": {}, "animations": {}, )"
                             R"("pose_ms": {}, "draft_ms": {}, "full_ms": {}}})",
                             camera.target[0], camera.target[1], camera.target[2], camera.radius, camera.yaw,
                             camera.pitch, scene.animations.size(), posing, draft, full);
}

tw::Task<> run(tw::Workers workers, std::vector<std::string> words, bool& is_done) {
    const std::filesystem::path file = std::filesystem::absolute(words[1]);
    tw::FileSearch search{.folders = {file.parent_path()}};
    const tw::Held<tw::Model> model = co_await tw::load_model(std::move(workers), file, std::move(search));
    co_await tw::with_work([&](tw::Work& work) { draw(model, words, work); });
    is_done = true;
}

}  // namespace

int main(int count, char** words) {
    if (count != 6 && count != 8) return 2;
    tw::Runner runner;
    bool is_done = false;
    runner.start("Draw", run(runner.workers(), {words, words + count}, is_done));
    runner.run();
    return is_done ? 0 : 1;
}
