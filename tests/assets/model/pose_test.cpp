#include <limits>
#include <regex>

#include "scene_fixture.hpp"

namespace tw {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Posing : public SceneTest {
protected:
    /// A mesh of one point, so that a pose's box says where that is.
    void add_point(std::string_view node = "", std::string_view attributes = "", std::string_view primitive = "") {
        add(std::format(R"("attributes": {{"POSITION": {}{}}}, "mode": 0{})", accessor("VEC3", {1, 0, 0}), attributes,
                        primitive),
            unlit, node);
    }
    void animate(std::string_view target, std::string_view interpolation, const std::vector<float>& times,
                 std::size_t values) {
        animations.push_back(std::format(
            R"({{"channels": [{{"sampler": 0, "target": {{{}}}}}], "samplers": [{{"input": {}, "output": {}, "interpolation": "{}"}}]}})",
            target, accessor("SCALAR", times), values, interpolation));
    }
    Pose at(double seconds, std::string_view more = "") {
        return pose_scene(scene(more), animations.size() - 1, seconds, work);
    }
    static auto is_at(double x, double y, double z) {
        return testing::Field(&Pose::low, ElementsAre(DoubleNear(x, 1e-5), DoubleNear(y, 1e-5), DoubleNear(z, 1e-5)));
    }
    static auto fails(const std::string& cause) { return ThrowsMessage<FileError>(HasSubstr("model.gltf: " + cause)); }

    /// A point that follows node 1 by three parts, and node 2 by one. Returns the skin.
    std::string add_skinned_point(std::uint8_t second_joint = 1) {
        add_point(
            R"(, "skin": 0, "translation": [100, 0, 0])",
            std::format(R"(, "JOINTS_0": {}, "WEIGHTS_0": {})", accessor<std::uint8_t>("VEC4", {0, second_joint, 9, 9}),
                        accessor("VEC4", {0.75, 0.25, 0, 0})));
        nodes.insert(nodes.end(), {R"({"translation": [0, 5, 0]})", "{}"});
        const std::size_t binds = accessor("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1,  //
                                                    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1});
        return std::format(R"(, "skins": [{{"joints": [1, 2], "inverseBindMatrices": {}}}])", binds);
    }

    static constexpr std::string_view translation = R"("node": 0, "path": "translation")";
};

TEST_F(Posing, TheCameraMovesOnlyForAnAnimationThatLeavesIt) {
    add(square());
    const OrbitCamera at_rest = fit_camera(rest());
    const auto fitted = [&](std::string_view path, const std::vector<float>& values) {
        animate(std::format(R"("node": 0, "path": "{}")", path), "LINEAR", {0, 1}, accessor("VEC3", values));
        return fit_animation(scene(), animations.size() - 1, at_rest, work);
    };
    EXPECT_EQ(fitted("translation", {0, 0, 0, 0.25, 0, 0}).radius, at_rest.radius);
    const OrbitCamera away = fitted("translation", {20, 0, 0, 30, 0, 0});
    EXPECT_THAT(away.target, ElementsAre(25, 0, 0));
    EXPECT_NEAR(away.radius, 5 + std::sqrt(2), 1e-6);
    EXPECT_NEAR(fitted("scale", {0, 0, 0, 100, 100, 100}).radius, 100 * std::sqrt(2), 1e-6);
    EXPECT_NEAR(fitted("scale", {0, 0, 0, 0.01, 0.01, 0.01}).radius, 0.01 * std::sqrt(2), 1e-6);
    EXPECT_EQ(fitted("scale", {0, 0, 0, 0, 0, 0}).radius, at_rest.radius);
}

TEST_F(Posing, ASceneCountsItsOwnCopiesAndTellsOfOtherScenes) {
    add(square());
    nodes.resize(4, nodes.front());
    const Scene shown = scene(R"(, "scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 2, 3]}])");
    EXPECT_EQ(shown.triangles, 6U);
    EXPECT_THAT(shown.warnings, ElementsAre("of its 2 scenes, only the default one is drawn"));
}

TEST_F(Posing, NodesScaleThenTurnThenMoveInsideTheirParents) {
    add_point(R"(, "scale": [2, 1, 1], "rotation": [0, 0, 0.7071068, 0.7071068], "translation": [0, 0, 3])");
    nodes.emplace_back(R"({"children": [0], "matrix": [1, 0, 0, 0, 0, 5, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1]})");
    EXPECT_THAT(rest(), is_at(7, 10, 3));
}

TEST_F(Posing, OnlyTheDefaultSceneShows) {
    add_point();
    add_point(R"(, "translation": [1, 0, 0])");
    EXPECT_THAT(rest(R"(, "scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}])"), is_at(2, 0, 0));
}

TEST_F(Posing, KeysStepOrBlendAndHoldAtTheEnds) {
    add_point();
    const std::size_t places = accessor("VEC3", {0, 2, 0, 0, 6, 0});
    animate(translation, "LINEAR", {1, 3}, places);
    EXPECT_THAT((std::array{at(0), at(1.5), at(9)}), ElementsAre(is_at(1, 2, 0), is_at(1, 3, 0), is_at(1, 6, 0)));
    animate(translation, "STEP", {0, 0.1}, places);
    EXPECT_THAT((std::array{at(0.099), at(0.1)}), ElementsAre(is_at(1, 2, 0), is_at(1, 6, 0)));
    EXPECT_EQ(scene().animations[0].seconds, 3);
    EXPECT_EQ(scene().animations[1].name, "Animation 2");
}

TEST_F(Posing, ACubicSplineFollowsItsTangents) {
    add_point();
    // y = t³ from 1 to 3, whose slopes there are 3 and 27.
    animate(translation, "CUBICSPLINE", {1, 3},
            accessor("VEC3", {9, 9, 9, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 9, 9, 9}));
    EXPECT_THAT(at(1.5), is_at(1, 3.375, 0));
}

TEST_F(Posing, ARotationGoesTheShorterWayAtOneSpeed) {
    add_point();
    const std::size_t turns =
        accessor<std::int16_t>("VEC4", {0, 0, 0, 32767, 0, 0, -23170, -23170}, R"(, "normalized": true)");
    animate(R"("node": 0, "path": "rotation")", "LINEAR", {0, 3}, turns);
    EXPECT_THAT(at(1).low, ElementsAre(DoubleNear(std::sqrt(0.75), 1e-4), DoubleNear(0.5, 1e-4), 0));
}

TEST_F(Posing, ASkinBlendsItsJointsAndIgnoresItsOwnNode) {
    const std::string skin = add_skinned_point();
    EXPECT_THAT(rest(skin), is_at(1, 3, 0));
    animate(R"("node": 2, "path": "translation")", "LINEAR", {0, 1}, accessor("VEC3", {0, 0, 0, 0, 0, 8}));
    EXPECT_THAT(at(0.5, skin), is_at(1, 3, 1));
}

TEST_F(Posing, MorphsAddUpByTheirWeights) {
    const std::size_t lift = accessor("VEC3", {0, 4, 0});
    accessor<std::uint8_t>("SCALAR", {0});
    accessor("VEC3", {0, 0, 10});
    accessors.emplace_back(R"({"componentType": 5126, "type": "VEC3", "count": 1, "sparse": {"count": 1,
        "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}})");
    add_point(R"(, "weights": [0.5, 0.1])", "",
              std::format(R"(, "targets": [{{"POSITION": {}}}, {{"POSITION": 3}}])", lift));
    EXPECT_THAT(rest(), is_at(1, 2, 1));
    animate(R"("node": 0, "path": "weights")", "LINEAR", {0, 1}, accessor("SCALAR", {1, 0, 0, 1}));
    EXPECT_THAT(at(0.25), is_at(1, 3, 2.5));
}

TEST_F(Posing, QuantisedPositionsAreScaledByTheirNode) {
    add(std::format(R"("attributes": {{"POSITION": {}}}, "mode": 0)", accessor<std::int16_t>("VEC3", {-300, 20, 7})),
        unlit, R"(, "scale": [0.01, 0.01, 0.01])");
    EXPECT_THAT(rest(), is_at(-3, 0.2, 0.07));
}

TEST_F(Posing, AHiddenNodeHidesItsChildrenUntilAnAnimationShowsIt) {
    add_point();
    nodes.emplace_back(R"({"children": [0], "extensions": {"KHR_node_visibility": {"visible": false}}})");
    EXPECT_TRUE(rest().is_empty);
    animate(
        R"("path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/1/extensions/KHR_node_visibility/visible"}})",
        "STEP", {0, 1}, accessor<std::uint8_t>("SCALAR", {0, 1}));
    EXPECT_TRUE(at(0.9).is_empty);
    EXPECT_FALSE(at(1).is_empty);
}

TEST_F(Posing, InstancesAreEachPlaced) {
    add_point(std::format(R"(, "extensions": {{"EXT_mesh_gpu_instancing": {{"attributes": {{"TRANSLATION": {}}}}}}})",
                          accessor("VEC3", {0, 1, 0, 0, 5, 0})));
    const Pose pose = rest();
    EXPECT_THAT(pose, is_at(1, 1, 0));
    EXPECT_THAT(pose.high, ElementsAre(1, 5, 0));
    EXPECT_EQ(pose.radius, 2);
}

TEST_F(Posing, UnusedAndUnplacedVerticesAreOutsideTheBox) {
    const float nothing = std::numeric_limits<float>::quiet_NaN();
    const std::size_t positions = accessor("VEC3", {-9, -9, -9, nothing, 0, 0, 1, 2, 3});
    add(std::format(R"("attributes": {{"POSITION": {}}}, "indices": {}, "mode": 0)", positions,
                    accessor<std::uint8_t>("SCALAR", {2, 1})));
    EXPECT_THAT(rest(), is_at(1, 2, 3));
    EXPECT_THAT(scene().warnings, ElementsAre(HasSubstr("not numbers")));
}

TEST_F(Posing, NodesThatAreNoTreeAreRefused) {
    nodes = {R"({"children": [1]})", R"({"children": [0]})"};
    EXPECT_THAT([&] { scene(); }, fails("has a node that is its own ancestor"));
    nodes = {R"({"children": [1, 1]})", "{}"};
    EXPECT_THAT([&] { scene(); }, fails("has nodes[1] as a child twice"));
}

TEST_F(Posing, AVeryDeepTreeNeedsNoStack) {
    add_point();
    for (int below = 0; below < 100'000; ++below) nodes.push_back(std::format(R"({{"children": [{}]}})", below));
    EXPECT_THAT(rest(), is_at(1, 0, 0));
}

TEST_F(Posing, AJointThatTheSkinLacksIsRefused) {
    const std::string skin = add_skinned_point(2);
    EXPECT_THAT([&] { scene(skin); }, fails("has a vertex that follows joint 2 of a skin with 2"));
}

TEST_F(Posing, KeysThatDoNotFitAreRefused) {
    add_point();
    animate(translation, "CUBICSPLINE", {0, 1}, accessor("VEC3", {0, 0, 0, 1, 1, 1}));
    EXPECT_THAT([&] { scene(); }, fails("has an animation with 6 values where its keys need 18"));
    animations.clear();
    animate(translation, "LINEAR", {1, 0}, accessor("VEC3", {0, 0, 0, 1, 1, 1}));
    EXPECT_THAT([&] { scene(); }, fails("has an animation whose times are out of order"));
}

TEST_F(Posing, ASmallFileThatAsksForTooMuchIsRefused) {
    accessors = {R"({"componentType": 5126, "type": "VEC3", "count": 3999999999})"};
    add(R"("attributes": {"POSITION": 0})");
    EXPECT_THAT([&] { scene(); }, ThrowsMessage<UndrawableModel>(HasSubstr("over 30,000,000 triangles or vertices")));
    accessors = {R"({"componentType": 5126, "type": "VEC3", "count": 30000})"};
    nodes.resize(1001, nodes.front());
    EXPECT_THAT([&] { scene(); }, ThrowsMessage<UndrawableModel>(HasSubstr("over 30,000,000 triangles or vertices")));
    nodes.resize(1);
    accessors.emplace_back(R"({"componentType": 5126, "type": "VEC3", "count": 3999999999})");
    animate(translation, "LINEAR", {0}, 1);
    EXPECT_THAT([&] { scene(); }, ThrowsMessage<UndrawableModel>(HasSubstr("its data takes over 2")));
}

TEST_F(Posing, AnyNumberMadeWrongGivesAPictureOrAnError) {
    const std::string skin = add_skinned_point();
    add(square() + R"(, "targets": [{"POSITION": 4}])",
        std::format(R"("alphaMode": "BLEND", "normalTexture": {{"index": {}, "scale": 1, "texCoord": 0, "extensions":
            {{"KHR_texture_transform": {{"scale": [1, 1]}}}}}}, "pbrMetallicRoughness": {{"roughnessFactor": 1}})",
                    texture(1, {red})),
        R"(, "scale": [1, 1, 1], "weights": [1])");
    animate(R"("node": 3, "path": "weights")", "LINEAR", {0, 1}, accessor("SCALAR", {1, 0}));
    const std::string sound = json(skin);
    const std::regex digits(R"([ \[](\d+))");
    options = {.size = {9, 7}, .wireframe = red, .bounds = blue};
    int pictures = 0;
    int errors = 0;
    for (std::sregex_iterator number(sound.begin(), sound.end(), digits); number != std::sregex_iterator(); ++number) {
        for (const char* wrong : {"0", "2", "5", "-1", "1e38", "1e300", "[]"}) {
            try {
                const Scene made = read(std::string(sound).replace(number->position(1), number->length(1), wrong));
                const Pose pose = pose_scene(made, 0, 0.5, work);
                camera = fit_camera(pose);
                pictures += draw(pose).size() == options.size ? 1 : 0;
            } catch (const FileError&) {
                ++errors;
            }
        }
    }
    EXPECT_GT(pictures, 100);
    EXPECT_GT(errors, 100);
}

}  // namespace
}  // namespace tw
