#include <array>
#include <random>

#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/file.hpp>

#include "scene_fixture.hpp"

namespace tw {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Compressed : public testing::Test {
protected:
    /// A wavy sheet with normals, which an animation turns.
    void SetUp() override {
        std::vector<float> positions;
        std::vector<float> normals;
        for (int cell = 0; cell < 100; ++cell) {
            for (const int corner : {0, 1, 2, 2, 1, 3}) {
                const int column = cell % 10 + corner % 2;
                const int row = cell / 10 + corner / 2;
                const float x = static_cast<float>(column) / 10;
                positions.insert(positions.end(), {x, static_cast<float>(row) / 10, std::sin(x * 5) / 9});
                normals.insert(normals.end(), {-std::sin(x), 0, std::cos(x)});
            }
        }
        std::vector<float> keys(30);
        for (int key = 0; key < 30; ++key) keys[key] = static_cast<float>(key);
        for (int key = 0; key < 30; ++key) keys.insert(keys.end(), {0, 0, std::sin(keys[key]), std::cos(keys[key])});
        std::string data;
        for (const auto& values : {positions, normals, keys})
            data.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
        folder.write("data.bin", data);
        plain = R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}}]}],
            "animations": [{"samplers": [{"input": 2, "output": 3}],
                            "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 600},
                          {"bufferView": 0, "byteOffset": 7200, "componentType": 5126, "type": "VEC3", "count": 600},
                          {"bufferView": 0, "byteOffset": 14400, "componentType": 5126, "type": "SCALAR", "count": 30},
                          {"bufferView": 0, "byteOffset": 14520, "componentType": 5126, "type": "VEC4", "count": 30}],
            "bufferViews": [{"buffer": 0, "byteLength": 15000}], "buffers": [{"uri": "data.bin", "byteLength": 15000}]})";
        whole = compress(plain);
    }

    Model read(const std::string& content) {
        return read_gltf(folder.write("model.glb", content), {.folders = {folder.path()}}, work);
    }

    std::string compress(const std::string& content, std::optional<double> simplify = {}) {
        Model model = read(content);
        optimize_meshes(model, {.simplify = simplify, .for_compression = true}, work);
        compress_model(model, work);
        MemorySink sink;
        write_glb(std::move(model), sink, work);
        return std::string(to_text(sink.bytes()));
    }

    [[nodiscard]] std::size_t json_size() const {
        std::uint32_t size = 0;
        std::memcpy(&size, &whole[12], sizeof size);
        return size;
    }
    [[nodiscard]] std::string json() const { return whole.substr(20, json_size()); }

    /// The compressed model as glTF, with every `from` in its JSON replaced.
    std::string edited(const std::vector<std::array<std::string_view, 2>>& changes) {
        folder.write("packed.bin", whole.substr(28 + json_size()));
        std::string text = json();
        text.insert(text.find('{', text.find("\"buffers\"")) + 1, R"("uri":"packed.bin",)");
        for (const auto& [from, to] : changes) {
            EXPECT_THAT(text, HasSubstr(std::string(from)));
            for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
                text.replace(at, from.size(), to);
        }
        return text;
    }

    /// Whether it was refused. What is accepted must give a file that can be read again.
    bool is_refused(const std::string& content) {
        std::string output;
        try {
            output = compress(content, 0.5);
        } catch (const FileError&) {
            return true;
        }
        EXPECT_NO_THROW(std::ignore = model_facts(read(output))) << content;
        return false;
    }

    test::TempFolder folder;
    Work work;
    std::string plain;
    std::string whole;
};

TEST_F(Compressed, HasItsFactsAndIsDrawnUnderEitherExtension) {
    const std::vector<std::array<std::string_view, 2>> untagged{{R"("fallback":true)", R"("other":true)"}};
    for (const std::string& content : {whole, edited({{"EXT_meshopt", "KHR_meshopt"}}), edited(untagged)}) {
        Model model = read(content);
        EXPECT_TRUE(is_compressed(model));
        EXPECT_EQ(model_facts(model).vertices, 121U);
        const Scene scene = make_scene(model, {}, work);
        EXPECT_EQ(scene.triangles, 200U);
        EXPECT_THAT(scene.warnings, testing::IsEmpty());
    }
}

TEST_F(Compressed, TheDecodedSizeIsKnownFromTheJson) {
    EXPECT_GE(decoded_model_size(folder.write("a.glb", whole), work), 121U * 12 + 600 * 2);
    EXPECT_LE(decoded_model_size(folder / "a.glb", work), 121U * 16 + 600 * 2 + 30 * 12);
    EXPECT_EQ(decoded_model_size(folder.write("b.gltf", plain), work), 0U);
    EXPECT_EQ(decoded_model_size(folder.write("c.glb", whole.substr(0, 99)), work), 0U);
}

TEST_F(Compressed, EachKindOfBadStreamIsNamed) {
    const std::vector<std::array<std::string_view, 3>> cases{
        {R"("TRIANGLES")", R"("QUADS")", "of the unknown mode \"QUADS\""},
        {R"("TRIANGLES")", R"("INDICES")", "has compressed data in bufferViews["},
        {R"("TRIANGLES")", R"("TRIANGLES","filter":"COLOR")", "whose indices have a filter"},
        {R"("EXPONENTIAL")", R"("LINEAR")", "with the unknown filter"},
        {R"("EXPONENTIAL")", R"("QUATERNION")", "whose byteStride can't be 12"},
        {R"("count":600,"mode")", R"("count":601,"mode")", "whose triangles have 601 corners"},
        {R"("count":600,"mode")", R"("count":603,"mode")", "that decodes to 1,206 bytes, for a view of 1,200"},
    };
    for (const auto& [from, to, cause] : cases) {
        const std::string content = edited({{from, to}});
        EXPECT_THAT([&] { read(content); }, ThrowsMessage<FileError>(HasSubstr(std::string(cause))));
    }
}

TEST_F(Compressed, AFewBytesCantAskForGigabytes) {
    const auto model = [&](std::size_t stored, std::size_t decoded, int views) {
        folder.write("stream.bin", "\xA1" + std::string(stored - 1, '\0'));
        std::string list;
        for (int view = 0; view < views; ++view) {
            list += std::format(R"({}{{"buffer": 1, "byteLength": {}, "extensions": {{"KHR_meshopt_compression":
                {{"buffer": 0, "byteLength": {}, "byteStride": 4, "count": {}, "mode": "ATTRIBUTES"}}}}}})",
                                view > 0 ? "," : "", decoded, stored, decoded / 4);
        }
        return std::format(R"({{"asset": {{"version": "2.0"}}, "bufferViews": [{}],
            "buffers": [{{"uri": "stream.bin", "byteLength": {}}}, {{"byteLength": {}}}]}})",
                           list, stored, decoded);
    };
    const auto is_refused_for = [](const char* cause) { return ThrowsMessage<FileError>(HasSubstr(cause)); };
    EXPECT_THAT([&] { read(model(64, 4'000'000'000, 1)); }, is_refused_for("64 bytes, which can't hold"));
    EXPECT_THAT([&] { read(model(10'000, 10'000'000, 100)); }, is_refused_for("views that overlap"));
    EXPECT_THAT([&] { read(model(10'000, 10'000'000, 500)); }, is_refused_for("and the most is"));
}

TEST_F(Compressed, MutatedStreamsGiveASoundFileOrAnError) {
    std::mt19937 random(17);
    int refused = 0;
    constexpr int rounds = 600;
    const std::size_t data = 28 + json_size();
    for (int round = 0; round < rounds; ++round) {
        std::string mutant = whole;
        for (int edit = 0; edit <= round % 3; ++edit)
            mutant[data + random() % (whole.size() - data)] = static_cast<char>(random());
        refused += is_refused(mutant);
    }
    EXPECT_GT(refused, rounds / 10);
    EXPECT_LT(refused, rounds * 19 / 20);
}

TEST_F(Compressed, MutatedNumbersGiveASoundFileOrAnError) {
    const std::vector<std::string> values{"0",    "1",    "2",    "3",  "4",   "8",          "12",   "256", "600",
                                          "5120", "5122", "5125", "-1", "0.5", "4294967296", "null", "[]",  "{}"};
    const std::array sources{plain, edited({})};
    std::mt19937 random(19);
    int refused = 0;
    constexpr int rounds = 1000;
    for (int round = 0; round < rounds; ++round) {
        std::string text = sources[round % 2];
        const std::size_t digit = text.find_first_of("0123456789", random() % text.size());
        if (digit == std::string::npos) continue;
        const std::size_t start = text.find_last_not_of("0123456789", digit) + 1;
        text.replace(start, text.find_first_not_of("0123456789", digit) - start, values[random() % values.size()]);
        refused += is_refused(text);
    }
    EXPECT_GT(refused, rounds / 10);
    EXPECT_LT(refused, rounds * 19 / 20);
}

TEST_F(Compressed, ACancelIsNotAnError) {
    Model model = read(plain);
    std::stop_source source;
    source.request_stop();
    Work cancelled(source.get_token());
    EXPECT_THROW(compress_model(model, cancelled), Stopped);
}

}  // namespace
}  // namespace tw
