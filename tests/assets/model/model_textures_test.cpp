#include <tickwork/assets/model_optimize.hpp>

#include "scene_fixture.hpp"

namespace tw {
namespace {

using ModelTextures = SceneTest;

TEST_F(ModelTextures, ACompressedModelWithKtx2TexturesLooksAsItsSourceDoes) {
    std::vector<Rgba8> pixels(64, {200, 90, 30, 255});
    for (int at = 32; at < 64; ++at) pixels[at] = at % 8 < 4 ? green : blue;
    add(square(), std::format(R"("pbrMetallicRoughness": {{"baseColorTexture": {{"index": {}}}}}, {})",
                              texture(8, pixels, R"("magFilter": 9728)"), unlit));
    const Image before = draw();

    Model model = read_gltf(folder / "model.gltf", {.folders = {folder.path()}}, work);
    embed_textures(model, false, work);
    EXPECT_THAT(convert_textures(model, {.as_ktx2 = true}, work), testing::IsEmpty());
    compress_model(model, work);
    MemorySink sink;
    write_glb(std::move(model), sink, work);
    const std::string glb(to_text(sink.bytes()));
    EXPECT_THAT(glb, testing::Not(testing::HasSubstr("PNG")));

    const Scene cooked = read(glb);
    EXPECT_THAT(cooked.warnings, testing::IsEmpty());
    const Image after = draw(pose_scene(cooked, std::nullopt, 0, work));
    EXPECT_THAT(pixel(after, 10, 10), near({200, 90, 30, 255}, 2));
    for (int at = 0; at < side * side; ++at)
        ASSERT_THAT(pixel(after, at % side, at / side), near(pixel(before, at % side, at / side), 2));
}

TEST_F(ModelTextures, TheFallbackIsDrawnWhereTheKtx2CantBe) {
    add(square(), std::format(R"("pbrMetallicRoughness": {{"baseColorTexture": {{"index": {}}}}}, {})",
                              texture(1, {green}), unlit));
    folder.write("bad.ktx2", "\xABKTX 20\xBB\r\n\x1A\n");
    images.emplace_back(R"({"uri": "bad.ktx2"})");
    textures.front() = R"({"source": 0, "extensions": {"KHR_texture_basisu": {"source": 1}}})";
    EXPECT_EQ(middle(draw()), green);
}

}  // namespace
}  // namespace tw
