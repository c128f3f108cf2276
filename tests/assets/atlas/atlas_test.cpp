#include <tickwork/assets/atlas.hpp>

#include <gmock/gmock.h>

#include <bit>
#include <random>

#include <tickwork/base/file.hpp>

namespace tw {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Sprite plain_sprite(int width, int height, int id) {
    Image image(width, height, 3);
    for (std::size_t i = 0; i < image.bytes().size(); ++i) image.bytes()[i] = id >> 8 * (i % 3);
    Work work;
    return make_sprite(std::to_string(id), std::move(image), Role::color, true, work);
}

std::vector<AtlasPage> pack(std::span<const Sprite> sprites, const AtlasOptions& options) {
    Work work;
    return pack_atlas(sprites, options, work);
}

void expect_room_around_frames(const AtlasPage& page, const AtlasOptions& options) {
    const int edge = options.extrude + options.padding;
    const int gap = edge + options.extrude;
    for (const AtlasFrame& frame : page.frames) {
        const PixelRect& a = frame.rect;
        EXPECT_GE(std::min({a.x, a.y, page.size.width - a.x - a.width, page.size.height - a.y - a.height}), edge);
        for (const AtlasFrame& other : page.frames) {
            if (&other == &frame) break;
            const PixelRect& b = other.rect;
            EXPECT_GE(std::max({a.x - b.x - b.width, b.x - a.x - a.width, a.y - b.y - b.height, b.y - a.y - a.height}),
                      gap);
        }
    }
}

TEST(Atlas, PlacesEverySpriteOnceWithItsMarginsUnderAnyOptions) {
    std::minstd_rand random(5);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    for (int round = 0; round < 40; ++round) {
        const AtlasOptions options{.max_size = 40 + below(90),
                                   .padding = below(4),
                                   .extrude = below(3),
                                   .rotate = below(2) == 0,
                                   .power_of_two = below(3) == 0};
        const int longest = max_sprite_side(options);
        std::vector<Sprite> sprites;
        sprites.push_back(plain_sprite(longest, 1 + below(longest), 0));
        for (int id = 1; id < 2 * round; ++id) sprites.push_back(plain_sprite(1 + below(20), 1 + below(20), id));

        std::vector<int> times(sprites.size());
        for (const AtlasPage& page : pack(sprites, options)) {
            for (const unsigned side : {page.size.width, page.size.height}) {
                EXPECT_LE(side, static_cast<unsigned>(options.max_size));
                EXPECT_TRUE(options.power_of_two ? std::has_single_bit(side)
                                                 : side % 4 == 0 || std::cmp_equal(side, options.max_size));
            }
            expect_room_around_frames(page, options);
            for (const AtlasFrame& frame : page.frames) {
                ++times[frame.sprite];
                EXPECT_TRUE(options.rotate || !frame.rotated);
                EXPECT_EQ(frame.rotated ? frame.rect.height : frame.rect.width, sprites[frame.sprite].pixels.width());
            }
        }
        EXPECT_THAT(times, testing::Each(1));
    }
}

TEST(Atlas, FillsAPageThatTheSpritesTileExactly) {
    std::vector<Sprite> sprites;
    sprites.reserve(17);
    for (int id = 0; id < 17; ++id) sprites.push_back(plain_sprite(16, 16, id));
    const auto pages = pack(sprites, {.max_size = 64, .padding = 0, .extrude = 0});
    ASSERT_EQ(pages.size(), 2U);
    EXPECT_EQ(pages[1].size, (ImageSize{16, 16}));
    EXPECT_EQ(atlas_fill(pages), 1);
}

TEST(Atlas, TheSameBytesInAnotherShapeAreAnotherSprite) {
    const std::array sprites{plain_sprite(4, 6, 1), plain_sprite(6, 4, 1), plain_sprite(4, 6, 1)};
    const auto frames = pack(sprites, {}).at(0).frames;
    EXPECT_FALSE(frames.at(1).repeat);
    EXPECT_TRUE(frames.at(2).repeat);
    EXPECT_EQ(frames[2].rect, frames[0].rect);
}

TEST(Atlas, PackingStopsOnceCancelled) {
    const std::array sprites{plain_sprite(4, 6, 1)};
    std::stop_source stop;
    stop.request_stop();
    Work work(stop.get_token());
    EXPECT_THROW(std::ignore = pack_atlas(sprites, {}, work), Stopped);
}

TEST(AtlasOutlines, AreThePixelsThatFramesCover) {
    const auto outlines = read_atlas_outlines(R"({"frames": {
        "b.png": {"frame": {"x": 9, "y": 2, "w": 30, "h": 4}, "rotated": true},
        "a.png": {"frame": {"x": 1, "y": 2, "w": 3, "h": 4}}}})",
                                              "page.json");
    ASSERT_EQ(outlines.size(), 2U);
    EXPECT_EQ(outlines[0].name, "a.png");
    EXPECT_EQ(outlines[0].rect, (PixelRect{1, 2, 3, 4}));
    EXPECT_EQ(outlines[1].rect, (PixelRect{9, 2, 4, 30}));
}

TEST(AtlasOutlines, ReadBackFromOurOwnJson) {
    const std::array sprites{plain_sprite(20, 3, 1), plain_sprite(3, 20, 2)};
    const auto pages = pack(sprites, {.rotate = true});
    const auto outlines = read_atlas_outlines(atlas_page_json("atlas", pages, 0, sprites), "page.json");
    ASSERT_EQ(outlines.size(), 2U);
    EXPECT_NE(outlines[0].rotated, outlines[1].rotated);
    for (int i = 0; i < 2; ++i) EXPECT_EQ(outlines[i].rect, pages[0].frames[i].rect);
}

TEST(AtlasOutlines, OtherTextIsAnErrorThatNamesTheFile) {
    for (const char* text :
         {"", "[1]", R"({"frames": []})", R"({"frames": {"a": 1}})", R"({"frames": {"a": {"frame": {}}}})",
          R"({"frames": {"a": {"frame": {"x": 1e30, "y": 0, "w": 1, "h": 1}}}})"}) {
        EXPECT_THAT([&] { std::ignore = read_atlas_outlines(text, "page.json"); },
                    ThrowsMessage<FileError>(HasSubstr("page.json")))
            << text;
    }
}

}  // namespace
}  // namespace tw
