#include <array>
#include <random>

#include <gmock/gmock.h>

#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/file.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A square of two triangles: interleaved vertices with two repeats, a sparse morph target, a skin and an animation.
constexpr std::string_view square_json = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
"nodes": [{"mesh": 0, "skin": 0}, {"name": "bone"}], "skins": [{"joints": [1]}],
"meshes": [{"primitives": [
  {"attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2, "mode": 4, "material": 0, "targets": [{"POSITION": 3}]},
  {"attributes": {"POSITION": 0}}]}],
"materials": [{"name": "plain"}],
"animations": [{"name": "wave", "samplers": [{"input": 4, "output": 4}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}],
"accessors": [
  {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "type": "VEC3", "count": 6,
   "min": [0, 0, 0], "max": [1, 1, 0]},
  {"bufferView": 0, "byteOffset": 12, "componentType": 5121, "normalized": true, "type": "VEC3", "count": 6},
  {"bufferView": 1, "byteOffset": 0, "componentType": 5123, "type": "SCALAR", "count": 6},
  {"componentType": 5126, "type": "VEC3", "count": 6, "sparse": {"count": 1,
   "indices": {"bufferView": 1, "byteOffset": 0, "componentType": 5123}, "values": {"bufferView": 2, "byteOffset": 0}}},
  {"bufferView": 2, "byteOffset": 4, "componentType": 5126, "type": "SCALAR", "count": 2}],
"bufferViews": [{"buffer": 0, "byteOffset": 0, "byteLength": 96, "byteStride": 16},
                {"buffer": 0, "byteOffset": 96, "byteLength": 12}, {"buffer": 0, "byteOffset": 108, "byteLength": 12}],
"buffers": [{"byteLength": 120}]})";

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string square_data() {
    return bytes_of<float>({0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0}) +
           bytes_of<std::uint16_t>({0, 1, 2, 3, 4, 5}) + bytes_of<float>({0, 0, 1});
}

std::string glb(std::string json, const std::string& data = square_data()) {
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) { return bytes_of({static_cast<std::uint32_t>(value)}); };
    return "glTF" + word(2) + word(28 + json.size() + data.size()) + word(json.size()) + "JSON" + json +
           word(data.size()) + std::string("BIN\0", 4) + data;
}

std::string edited(std::string_view from, std::string_view to) {
    std::string json(square_json);
    return json.replace(json.find(from), from.size(), to);
}

class Models : public testing::Test {
protected:
    Model read(const std::string& content) {
        return read_gltf(folder.write("model.glb", content), {.folders = {folder.path()}}, work);
    }

    std::string optimize(const std::string& content, const MeshSettings& settings = {}) {
        Model model = read(content);
        std::ignore = model_facts(model);
        embed_textures(model, false, work);
        notes = optimize_meshes(model, settings, work).notes;
        MemorySink sink;
        write_glb(std::move(model), sink, work);
        return std::string(to_text(sink.bytes()));
    }

    /// Whether it was refused. What is accepted must give a file that passes every check again.
    bool is_refused(const std::string& content, const MeshSettings& settings = {}) {
        std::string output;
        try {
            output = optimize(content, settings);
        } catch (const FileError&) {
            return true;
        }
        EXPECT_NO_THROW(std::ignore = model_facts(read(output))) << content;
        return false;
    }

    test::TempFolder folder;
    Work work;
    std::vector<std::string> notes;
};

TEST_F(Models, FactsCountWhatTheFileHolds) {
    const ModelFacts facts = model_facts(read(glb(std::string(square_json))));
    EXPECT_EQ(facts.format, ModelFormat::glb);
    EXPECT_EQ(facts.vertices, 6U);
    EXPECT_EQ(facts.triangles, 4U);
    EXPECT_EQ(facts.skins, 1U);
    EXPECT_EQ(facts.morph_targets, 1U);
    EXPECT_EQ(facts.geometry_bytes, 72U + 18 + 12 + 72);
    EXPECT_THAT(facts.animations, ElementsAre("wave"));
}

TEST_F(Models, EqualVerticesAreMerged) {
    const ModelFacts facts = model_facts(read(optimize(glb(std::string(square_json)))));
    EXPECT_EQ(facts.vertices, 4U);
    EXPECT_EQ(facts.triangles, 4U);
}

TEST_F(Models, EachKindOfBadNumberIsNamed) {
    const std::vector<std::array<std::string_view, 3>> cases{
        {R"("byteLength": 96)", R"("byteLength": 121)", "bufferViews[0] end at byte 121 of a buffer of 120 bytes"},
        {R"("byteOffset": 12)", R"("byteOffset": 14)", "accessors[1] end at byte 97"},
        {R"("byteStride": 16)", R"("byteStride": 8)", "wider than its byteStride"},
        {R"("byteLength": 120)", R"("byteLength": 124)", "its data ends after 120 bytes, of the 124 declared"},
        {R"("byteOffset": 96)", R"("byteOffset": 16)", "has the index 16,256"},
        {R"("byteOffset": 96)", R"("byteOffset": -4)", "not a valid count, offset or index"},
        {R"("mesh": 0)", R"("mesh": 1)", "refers to meshes[1], but has 1"},
        {R"("COLOR_0": 1)", R"("COLOR_0": 4)", "attributes differ in count"},
        {R"("version": "2.0")", R"("version": "1.0")", "only 2 is read"},
    };
    for (const auto& [from, to, cause] : cases) {
        const std::string content = glb(edited(from, to));
        EXPECT_THAT([&] { read(content); }, ThrowsMessage<FileError>(HasSubstr(std::string(cause))));
    }
}

TEST_F(Models, JsonNestedWithoutEndIsRefused) {
    const std::string nest = std::string(100'000, '[') + std::string(100'000, ']');
    EXPECT_THAT([&] { read(glb(edited(R"("bone")", nest))); }, ThrowsMessage<FileError>(HasSubstr("200 deep")));
}

TEST_F(Models, BillionsOfImpliedVerticesAreNeverUnpacked) {
    optimize(R"({"asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                 "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3000000000}]})");
    EXPECT_THAT(notes, ElementsAre(HasSubstr("far larger unpacked")));
}

TEST_F(Models, AFileCutAnywhereIsRefused) {
    const std::string whole = glb(std::string(square_json));
    for (std::size_t size = 0; size < whole.size(); size += size < 32 ? 1 : 13) {
        EXPECT_TRUE(is_refused(whole.substr(0, size))) << size;
    }
}

TEST_F(Models, MutatedNumbersGiveASoundFileOrAnError) {
    const std::vector<std::string> values{
        "0",    "1",    "2",    "3",    "4",   "5",   "7",     "12",         "96",         "120",
        "252",  "5120", "5121", "5125", "-1",  "0.5", "1e300", "4294967295", "4294967296", "18446744073709551615",
        "null", "[]",   "{}",   "true", "[0]", "\"\""};
    std::mt19937 random(11);
    int refused = 0;
    constexpr int rounds = 1000;
    for (int round = 0; round < rounds; ++round) {
        std::string json(square_json);
        for (int edit = 0; edit <= round % 2; ++edit) {
            const std::size_t digit = json.find_first_of("0123456789", random() % json.rfind('"'));
            if (digit == std::string::npos) continue;
            const std::size_t start = json.find_last_not_of("0123456789", digit) + 1;
            json.replace(start, json.find_first_not_of("0123456789", digit) - start, values[random() % values.size()]);
        }
        refused += is_refused(glb(json), {.simplify = round % 3 == 0 ? 0.5 : 1});
    }
    EXPECT_GT(refused, rounds / 10);
    EXPECT_LT(refused, rounds * 19 / 20);
}

TEST_F(Models, MutatedBytesGiveASoundFileOrAnError) {
    const std::string whole = glb(std::string(square_json));
    std::mt19937 random(13);
    int refused = 0;
    constexpr int rounds = 1000;
    for (int round = 0; round < rounds; ++round) {
        std::string mutant = whole;
        // The header, the data, or a letter anywhere, which turns a key into one that isn't known.
        if (round % 3 == 0) mutant[random() % 20] = static_cast<char>(random());
        if (round % 3 == 1) mutant[whole.size() - 1 - random() % 128] = static_cast<char>(random());
        if (round % 3 == 2) mutant[random() % whole.size()] = 'x';
        refused += is_refused(mutant, {.simplify = 0.5});
    }
    EXPECT_GT(refused, rounds / 10);
    EXPECT_LT(refused, rounds * 19 / 20);
}

TEST_F(Models, ACancelIsNotAnError) {
    Model model = read(glb(std::string(square_json)));
    std::stop_source source;
    source.request_stop();
    Work cancelled(source.get_token());
    EXPECT_THROW(optimize_meshes(model, {}, cancelled), Stopped);
}

TEST_F(Models, OnlyPathsInsideTheFoldersAreTried) {
    folder.write("secret.png", "secret");
    std::filesystem::create_directory(folder / "in");
    std::filesystem::create_symlink("../secret.png", folder / "in/link.png");
    const auto file = folder.write("in/a.gltf", R"({"asset": {"version": "2.0"},
        "images": [{"uri": "../secret.png"}, {"uri": "link.png"}, {"uri": "gone.png"}]})");
    std::vector<std::filesystem::path> tried;
    const FileSearch search{.folders = {folder / "in"},
                            .before_trying = [&](const auto& path) { tried.push_back(path); }};

    std::vector<ModelReference::State> states;
    for (const auto& reference : model_facts(read_gltf(file, search, work)).references)
        states.push_back(reference.state);
    using enum ModelReference::State;
    EXPECT_THAT(states, ElementsAre(outside, outside, missing));
    EXPECT_THAT(tried, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(folder / "in/gone.png")));
}

}  // namespace
}  // namespace tw
