#include <random>

#include "scene_fixture.hpp"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Drawing : public SceneTest {
protected:
    static std::string textured(std::size_t index, std::string_view use = "", std::string_view more = "") {
        return std::format(R"("pbrMetallicRoughness": {{"baseColorTexture": {{"index": {}{}}}}}, {}{})", index, use,
                           unlit, more);
    }
    /// The middle of a square with this material, which replaces whatever was there.
    Rgba8 shade(const std::string& material, const std::string& attributes = "") {
        nodes.clear();
        add(square(1, 0, attributes), material);
        return middle(draw());
    }
    static std::array<Rgba8, 4> quarters(const Image& image) {
        return {pixel(image, 10, 10), pixel(image, 30, 10), pixel(image, 10, 30), pixel(image, 30, 30)};
    }

    static constexpr std::string_view nearest = R"("magFilter": 9728)";
    const std::string matte = R"("pbrMetallicRoughness": {"metallicFactor": 0, "baseColorFactor": [0.5, 0.5, 0.5, 1]})";
};

TEST_F(Drawing, ASquareCoversItsShareOfThePicture) {
    add(square(0.5));
    const Image image = draw();
    EXPECT_EQ(count(image, white), 20 * 20);
    EXPECT_EQ(count(image, clear), side * side - 20 * 20);
}

TEST_F(Drawing, AnEdgeThroughAPixelCoversHalfOfIt) {
    add(square(0.525));
    EXPECT_EQ(pixel(draw(), 9, 20), (Rgba8{255, 255, 255, 128}));
    options.background = {0, 0, 0, 255};
    EXPECT_THAT(pixel(draw(), 9, 20), near({128, 128, 128, 255}));
}

TEST_F(Drawing, TheNearerSurfaceShowsInEitherOrder) {
    add(square(0.2, 0.1), flat("1, 0, 0, 1"));
    add(square(), flat("0, 1, 0, 1"));
    add(square(0.2, -0.1), flat("0, 0, 1, 1"));
    const Image image = draw();
    EXPECT_EQ(middle(image), red);
    EXPECT_EQ(count(image, blue), 0);
}

TEST_F(Drawing, NoSampleIsMissedOrDrawnTwiceBetweenTriangles) {
    std::mt19937 random(1);
    std::vector<float> fan{0, 0, 0};
    constexpr int spokes = 400;
    for (int spoke = 0; spoke < spokes; ++spoke) {
        const double angle = 2 * std::numbers::pi * spoke / spokes;
        const double length = 2 + random() % 100 / 100.0;
        fan.insert(fan.end(),
                   {static_cast<float>(length * std::cos(angle)), static_cast<float>(length * std::sin(angle)), 0});
    }
    fan.insert(fan.end(), {fan[3], fan[4], 0});
    add(std::format(R"("attributes": {{"POSITION": {}}}, "mode": 6)", accessor("VEC3", fan)),
        flat("1, 1, 1, 0.4", R"(, "alphaMode": "BLEND")"));
    for (const bool antialias : {false, true}) {
        options = {.size = {41, 41}, .antialias = antialias};
        EXPECT_EQ(count(draw(), {255, 255, 255, 102}), 41 * 41);
    }
}

TEST_F(Drawing, ALargeMeshKeepsEachTriangleWithItsColour) {
    std::vector<float> places;
    std::vector<float> colors;
    constexpr int cells = 160;
    for (int cell = 0; cell < cells * cells; ++cell) {
        const int row = cell / cells;
        for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}) {
            places.insert(places.end(), {2.0F * (cell % cells + x) / cells - 1, 2.0F * (row + y) / cells - 1, 0});
            colors.insert(colors.end(), {row < cells / 4 ? 1.0F : 0, row < cells / 4 ? 0 : 1.0F, 0});
        }
    }
    add(std::format(R"("attributes": {{"POSITION": {}, "COLOR_0": {}}})", accessor("VEC3", places),
                    accessor("VEC3", colors)));
    const Image image = draw();
    EXPECT_EQ(count(image, red), side * side / 4);
    EXPECT_EQ(count(image, green), side * side * 3 / 4);
}

TEST_F(Drawing, AFloorThatPassesBehindTheCameraEndsAtTheHorizon) {
    add(square(1e4), unlit, R"(, "rotation": [-0.7071068, 0, 0, 0.7071068], "translation": [0, -1, 0])");
    options.antialias = false;
    const Image image = draw();
    EXPECT_EQ(count(image, white), side * side / 2);
    EXPECT_EQ(pixel(image, 0, side - 1), white);
}

TEST_F(Drawing, OnlyADoubleSidedFaceShowsFromBehind) {
    add(square(0.5), flat("1, 0, 0, 1", R"(, "doubleSided": true)"));
    add(square(1, -0.1));
    camera.yaw = std::numbers::pi;
    const Image image = draw();
    EXPECT_EQ(middle(image), red);
    EXPECT_EQ(count(image, white), 0);
}

TEST_F(Drawing, AMirroredOrTurnedOverFaceIsLitAsTheFrontIs) {
    const std::string normals =
        std::format(R"(, "NORMAL": {})", accessor("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}));
    const Rgba8 front = shade(matte, normals);
    EXPECT_EQ(shade(matte), front);
    for (const std::string& attributes : {normals, std::string()}) {
        nodes.clear();
        add(square(1, 0, attributes), matte, R"(, "scale": [-1, 1, 1])");
        EXPECT_EQ(middle(draw()), front);
        nodes.clear();
        add(square(1, 0, attributes), matte + R"(, "doubleSided": true)", R"(, "rotation": [0, 1, 0, 0])");
        EXPECT_EQ(middle(draw()), front);
    }
}

TEST_F(Drawing, AMatteSurfaceFollowsLambertsLaw) {
    // Half of the light of the sky, 0.45, and of the lamps, (2 × 0.64 + 0.6 × 0.6) / π, less the tone map's 0.04.
    const std::string material = matte + R"(, "extensions": {"KHR_materials_specular": {"specularFactor": 0}})";
    EXPECT_THAT(shade(material), near({178, 178, 178, 255}));
    const std::size_t black = texture(1, {{0, 0, 0, 255}});
    EXPECT_THAT(shade(std::format(R"({}, "occlusionTexture": {{"index": {}}})", material, black)),
                near({129, 129, 129, 255}));
}

TEST_F(Drawing, MetalAndRoughnessComeFromBlueAndGreen) {
    const std::size_t packed = texture(1, {{0, 102, 255, 255}});
    const Rgba8 by_texture =
        shade(std::format(R"("pbrMetallicRoughness": {{"metallicRoughnessTexture": {{"index": {}}}}})", packed));
    EXPECT_EQ(by_texture, shade(R"("pbrMetallicRoughness": {"roughnessFactor": 0.4})"));
    EXPECT_NE(by_texture, shade(R"("pbrMetallicRoughness": {"metallicFactor": 0.4})"));
}

TEST_F(Drawing, EmissionIsItsFactorTimesItsTextureAndStrength) {
    // sRGB 188 is 0.503, and 0.252 is sRGB 137.
    const std::size_t glow = texture(1, {{188, 255, 255, 255}});
    EXPECT_THAT(shade(std::format(R"("pbrMetallicRoughness": {{"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}},
        "emissiveFactor": [0.25, 0, 0], "emissiveTexture": {{"index": {}}}, "extensions": {{
        "KHR_materials_specular": {{"specularFactor": 0}}, "KHR_materials_emissive_strength": {{"emissiveStrength": 2}}}})",
                                  glow)),
                near({137, 0, 0, 255}));
}

TEST_F(Drawing, ANormalMapsRedIsRightAndItsGreenIsUp) {
    const auto four = [&](std::string_view type, const std::vector<float>& one) {
        std::vector<float> all;
        for (int corner = 0; corner < 4; ++corner) all.insert(all.end(), one.begin(), one.end());
        return accessor(type, all);
    };
    const Rgba8 tilted = shade(matte, std::format(R"(, "NORMAL": {})", four("VEC3", {-0.6, 0.6, 0.6})));
    const std::string mapped =
        std::format(R"({}, "normalTexture": {{"index": {}}})", matte, texture(1, {{51, 204, 204, 255}}));
    EXPECT_THAT(tilted, testing::Not(near(shade(matte), 4)));
    EXPECT_THAT(shade(mapped), near(tilted));
    EXPECT_THAT(shade(mapped, std::format(R"(, "NORMAL": {}, "TANGENT": {})", four("VEC3", {0, 0, 1}),
                                          four("VEC4", {1, 0, 0, 1}))),
                near(tilted));
}

TEST_F(Drawing, ATextureIsUprightAndKeepsItsColours) {
    const Rgba8 brown{3, 77, 201, 255};
    add(square(), textured(texture(2, {red, green, blue, brown}, nearest)));
    EXPECT_THAT(quarters(draw()), ElementsAre(red, green, blue, brown));
}

TEST_F(Drawing, ATextureTransformTurnsAsTheExtensionSays) {
    // A quarter turn takes (u, v) to (v, -u).
    add(square(), textured(texture(2, {red, green, blue, white}, nearest),
                           R"(, "extensions": {"KHR_texture_transform": {"rotation": 1.5707963, "offset": [0, 1]}})"));
    EXPECT_THAT(quarters(draw()), ElementsAre(blue, red, white, green));
}

TEST_F(Drawing, SamplersRepeatClampAndMirror) {
    for (const auto& [wrap, third, fourth] :
         {std::tuple{10497, red, green}, {33071, green, green}, {33648, green, red}}) {
        nodes.clear();
        add(square(), textured(texture(2, {red, green}, std::format(R"({}, "wrapS": {})", nearest, wrap)),
                               R"(, "extensions": {"KHR_texture_transform": {"scale": [2, 1]}})"));
        const Image image = draw();
        EXPECT_THAT((std::array{pixel(image, 5, 9), pixel(image, 25, 9), pixel(image, 35, 9)}),
                    ElementsAre(red, third, fourth));
    }
}

TEST_F(Drawing, AFineCheckerIsGreyInLinearLight) {
    add(square(), textured(texture(2, {white, {0, 0, 0, 255}, {0, 0, 0, 255}, white}),
                           R"(, "extensions": {"KHR_texture_transform": {"scale": [77, 77]}})"));
    EXPECT_EQ(count(draw(), {188, 188, 188, 255}), side * side);
}

TEST_F(Drawing, ATextureMayUseTheSecondCoordinates) {
    const std::size_t second =
        accessor<std::uint8_t>("VEC2", std::vector<std::uint8_t>(8, 200), R"(, "normalized": true)");
    add(square(1, 0, std::format(R"(, "TEXCOORD_1": {})", second)),
        textured(texture(2, {red, green}, nearest), R"(, "texCoord": 1)"));
    EXPECT_EQ(count(draw(), green), side * side);
}

TEST_F(Drawing, VertexColoursMultiplyInLinearLight) {
    const std::size_t colors = accessor("VEC3", {0.5, 1, 0, 0.5, 1, 0, 0.5, 1, 0, 0.5, 1, 0});
    EXPECT_THAT(shade(flat("1, 0.5, 1, 1"), std::format(R"(, "COLOR_0": {})", colors)), near({188, 188, 0, 255}));
}

TEST_F(Drawing, AlphaIsIgnoredCutOrBlended) {
    const std::size_t faint = texture(2, {{255, 0, 0, 51}, {255, 0, 0, 153}}, nearest);
    const auto halves = [&](std::string_view mode) {
        nodes.clear();
        add(square(), textured(faint, "", mode));
        const Image image = draw();
        return std::array{pixel(image, 10, 10), pixel(image, 30, 10)};
    };
    EXPECT_THAT(halves(""), ElementsAre(red, red));
    EXPECT_THAT(halves(R"(, "alphaMode": "MASK")"), ElementsAre(clear, red));
    EXPECT_THAT(halves(R"(, "alphaMode": "MASK", "alphaCutoff": 0.7)"), ElementsAre(clear, clear));
    EXPECT_THAT(halves(R"(, "alphaMode": "BLEND")"), ElementsAre(Rgba8{255, 0, 0, 51}, Rgba8{255, 0, 0, 153}));
}

TEST_F(Drawing, LayersBlendByDepthAndNotByTheirOrder) {
    add(square(1, 0.2), flat("1, 0, 0, 0.6", R"(, "alphaMode": "BLEND")"));
    add(square(1, 0.1), flat("0, 1, 0, 0.5", R"(, "alphaMode": "BLEND")"));
    add(square(1, -0.1), flat("1, 1, 1, 0.5", R"(, "alphaMode": "BLEND")"));
    add(square(), flat("0, 0, 1, 1"));
    EXPECT_THAT(middle(draw()), near({153, 51, 51, 255}));
}

TEST_F(Drawing, GlassShowsWhatIsBehindIt) {
    add(square(1, -0.1), flat("1, 0, 0, 1"));
    add(square(), R"("pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
                     "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}})");
    const Rgba8 seen = middle(draw());
    EXPECT_GT(seen[0], seen[1] + 100);
}

TEST_F(Drawing, AStripTurnsEveryOtherTriangle) {
    add(std::format(R"("attributes": {{"POSITION": {}}}, "mode": 5)",
                    accessor("VEC3", {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0})));
    EXPECT_EQ(count(draw(), white), side * side);
}

TEST_F(Drawing, PointsAndLinesCoverWhatTheyShould) {
    const std::size_t corners =
        accessor("VEC3", {-0.475, -0.475, 0, 0.525, -0.475, 0, -0.475, 0.525, 0, 0.525, 0.525, 0});
    options.antialias = false;
    // Points are 3 pixels a side, and lines 21 long with their ends.
    for (const auto& [mode, pixels] : {std::pair{0, 4 * 9}, {1, 2 * 21}, {3, 2 * 21 + 19}, {2, 2 * 21 + 2 * 19 - 1}}) {
        nodes.clear();
        add(std::format(R"("attributes": {{"POSITION": {}}}, "mode": {})", corners, mode));
        EXPECT_EQ(count(draw(), white), pixels) << "mode " << mode;
    }
}

TEST_F(Drawing, TheWireframeAndTheBoundsLieOnTheEdges) {
    add(square(0.525));
    options.wireframe = blue;
    Image image = draw();
    EXPECT_EQ(pixel(image, 20, 19), blue);
    EXPECT_EQ(pixel(image, 15, 15), white);
    options.wireframe.reset();
    options.bounds = red;
    image = draw();
    EXPECT_EQ(pixel(image, 9, 20), red);
    EXPECT_EQ(pixel(image, 20, 19), white);
}

TEST_F(Drawing, AModelLooksTheSameAtAnySizeAndPlace) {
    const auto drawn = [&](std::string_view node) {
        nodes.clear();
        add(square(), matte, node);
        const Pose pose = rest();
        camera = fit_camera(pose);
        return draw(pose);
    };
    const Image usual = drawn("");
    for (const char* node : {R"(, "scale": [1e-12, 1e-12, 1e-12])", R"(, "scale": [1e15, 1e15, 1e15])",
                             R"(, "translation": [6.4e6, 1e7, 0])"}) {
        const Image image = drawn(node);
        EXPECT_EQ(middle(image), middle(usual)) << node;
        EXPECT_EQ(count(image, clear), count(usual, clear)) << node;
    }
}

TEST_F(Drawing, TheCameraFindsTheSideThatIsDrawn) {
    const auto fitted = [&](const std::string& node, std::string_view more = "") {
        nodes.clear();
        add(square(), flat("1, 1, 1, 1", more), node);
        return fit_camera(rest());
    };
    for (const char* turn : {"0, 0, 0, 1", "0, 1, 0, 0", "0, 1, 0, 1", "0, -1, 0, 1", "1, 0, 0, 1", "-1, 0, 0, 1"}) {
        for (const int mirror : {1, -1}) {
            camera = fitted(std::format(R"(, "rotation": [{}], "scale": [1, 1, {}])", turn, mirror));
            EXPECT_EQ(middle(draw()), white) << turn << " " << mirror;
        }
    }
    EXPECT_EQ(fitted(R"(, "rotation": [0, 1, 0, 0])", R"(, "doubleSided": true)").yaw, OrbitCamera().yaw);
}

TEST_F(Drawing, TheCloseCameraShowsMoreAndCutsNothingOff) {
    add(square());
    const Pose pose = rest();
    camera = fit_camera(pose);
    const int fitted = count(draw(pose), white);
    camera = close_camera(pose, work);
    const Image image = draw(pose);
    EXPECT_GT(count(image, white), fitted * 5 / 4);
    for (int at = 0; at < side; ++at) {
        EXPECT_THAT((std::array{pixel(image, at, 0), pixel(image, 0, at), pixel(image, at, side - 1),
                                pixel(image, side - 1, at)}),
                    testing::Each(clear));
    }
}

TEST_F(Drawing, AMissingOrDamagedTextureIsLeftOut) {
    add(square(), textured(texture(1, {red})));
    folder.write("0.png", "no picture at all");
    EXPECT_THAT(scene().warnings, ElementsAre(HasSubstr(R"(the texture "0.png" is not a PNG)")));
    EXPECT_EQ(middle(draw()), white);
    std::filesystem::remove(folder.path() / "0.png");
    EXPECT_EQ(middle(draw()), white);
}

}  // namespace
}  // namespace tw
