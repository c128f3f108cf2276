#pragma once

#include <cmath>
#include <cstring>
#include <format>
#include <numbers>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/model_scene.hpp>

#include "support/temp_folder.hpp"

namespace tw {

/// Writes a glTF file a piece at a time, and draws it. The camera is on the +Z side, and a picture shows the plane
/// z = 0 from -1 to 1.
class SceneTest : public testing::Test {
protected:
    static constexpr int side = 40;
    static constexpr Rgba8 clear{0, 0, 0, 0};
    static constexpr Rgba8 white{255, 255, 255, 255};
    static constexpr Rgba8 red{255, 0, 0, 255};
    static constexpr Rgba8 green{0, 255, 0, 255};
    static constexpr Rgba8 blue{0, 0, 255, 255};
    static constexpr std::string_view unlit = R"("extensions": {"KHR_materials_unlit": {}})";

    /// Returns the accessor's index.
    template <class T = float>
    std::size_t accessor(std::string_view type, const std::vector<T>& values, std::string_view more = "") {
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        const int component = std::is_same_v<T, float> ? 5126 : (sizeof(T) == 1 ? 5121 : 5123) - std::is_signed_v<T>;
        views.push_back(std::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}}})", data.size(),
                                    values.size() * sizeof(T)));
        data.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
        data.resize((data.size() + 3) / 4 * 4);
        accessors.push_back(std::format(R"({{"bufferView": {}, "componentType": {}, "type": "{}", "count": {}{}}})",
                                        views.size() - 1, component, type, values.size() / width, more));
        return accessors.size() - 1;
    }

    /// The members of a primitive: a square that faces +Z, with a texture's top left at its own.
    std::string square(float half = 1, float z = 0, std::string_view attributes = "") {
        const std::size_t positions =
            accessor("VEC3", {-half, -half, z, half, -half, z, half, half, z, -half, half, z});
        return std::format(R"("attributes": {{"POSITION": {}, "TEXCOORD_0": {}{}}}, "mode": 6)", positions,
                           accessor("VEC2", {0, 1, 1, 1, 1, 0, 0, 0}), attributes);
    }

    /// Adds a mesh of one primitive with a material of its own, and a node that shows it.
    void add(std::string_view primitive, std::string_view material = unlit, std::string_view node = "") {
        nodes.push_back(std::format(R"({{"mesh": {}{}}})", meshes.size(), node));
        meshes.push_back(std::format(R"({{"primitives": [{{{}, "material": {}}}]}})", primitive, materials.size()));
        materials.push_back(std::format("{{{}}}", material));
    }

    static std::string flat(std::string_view color, std::string_view more = "") {
        return std::format(R"("pbrMetallicRoughness": {{"baseColorFactor": [{}]}}, {}{})", color, unlit, more);
    }

    /// Returns the texture's index.
    std::size_t texture(int width, const std::vector<Rgba8>& pixels, std::string_view sampler = "") {
        Image image(width, static_cast<int>(pixels.size()) / width, 4);
        std::memcpy(image.row(0), pixels.data(), image.bytes().size());
        MemorySink png;
        write_png(image, png, work);
        const std::size_t index = images.size();
        folder.write(std::format("{}.png", index), to_text(png.bytes()));
        images.push_back(std::format(R"({{"uri": "{}.png"}})", index));
        samplers.push_back(std::format("{{{}}}", sampler));
        textures.push_back(std::format(R"({{"source": {0}, "sampler": {0}}})", index));
        return index;
    }

    [[nodiscard]] std::string json(std::string_view more = "") const {
        std::string text =
            std::format(R"({{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "data.bin", "byteLength": {}}}]{})",
                        data.size(), more);
        for (const auto& [name, list] : {std::pair{"bufferViews", &views},
                                         {"accessors", &accessors},
                                         {"nodes", &nodes},
                                         {"meshes", &meshes},
                                         {"materials", &materials},
                                         {"images", &images},
                                         {"samplers", &samplers},
                                         {"textures", &textures},
                                         {"animations", &animations}}) {
            text += std::format(R"(, "{}": [)", name);
            for (const std::string& each : *list) text += (&each == list->data() ? "" : ", ") + each;
            text += "]";
        }
        return text + "}";
    }

    Scene read(const std::string& text) {
        folder.write("data.bin", data);
        Model model = read_gltf(folder.write("model.gltf", text), {.folders = {folder.path()}}, work);
        return make_scene(model, {}, work);
    }
    Scene scene(std::string_view more = "") { return read(json(more)); }
    Pose rest(std::string_view more = "") { return pose_scene(scene(more), std::nullopt, 0, work); }
    Image draw(const Pose& pose) { return draw_pose(pose, camera, options, work); }
    Image draw() { return draw(rest()); }

    static Rgba8 pixel(const Image& image, int x, int y) {
        const std::uint8_t* const at = image.row(y) + 4 * x;
        return {at[0], at[1], at[2], at[3]};
    }
    static Rgba8 middle(const Image& image) { return pixel(image, image.width() / 2, image.height() / 2); }
    static int count(const Image& image, Rgba8 color) {
        int found = 0;
        for (int at = 0; at < image.width() * image.height(); ++at) {
            found += pixel(image, at % image.width(), at / image.width()) == color ? 1 : 0;
        }
        return found;
    }
    static auto near(Rgba8 color, int slack = 1) {
        return testing::Truly([=](Rgba8 other) {
            return std::ranges::equal(color, other, [=](int a, int b) { return std::abs(a - b) <= slack; });
        });
    }

    test::TempFolder folder;
    Work work;
    OrbitCamera camera{.radius = std::cos(std::numbers::pi / 12), .yaw = 0, .pitch = 0};
    DrawOptions options{.size = {side, side}};
    std::string data;
    std::vector<std::string> views, accessors, nodes, meshes, materials, images, samplers, textures, animations;
};

}  // namespace tw
