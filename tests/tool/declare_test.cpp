#include <gmock/gmock.h>

#include <tickwork/tool/recipe.hpp>

#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

enum class Shape { round, square };

struct Options {
    Shape shape = Shape::round;
    float scale = 0.1F;
    std::optional<std::uint8_t> size;
    bool flip = false;
    std::string label;
    std::vector<std::string> command;
};

Tool make_tool() {
    return ToolOf<Options>({.name = "carve", .menu = "Wood/Carve"})
        .choice("shape", &Options::shape, {{"round", Shape::round}, {"square", Shape::square}}, {})
        .option("scale", &Options::scale, {.min = -2, .max = 2})
        .option("max-size", &Options::size, {})
        .option("flip", &Options::flip, {})
        .option("label", &Options::label, {})
        .option("command", &Options::command, {.trailing = true})
        .output(".out")
        .each([](Item&, const Options&) { return Task<>(); });
}

TEST(Options, ValuesReachTheStructAndTheRestKeepTheirDefaults) {
    const Tool tool = make_tool();
    const auto options =
        std::any_cast<Options>(tool.make_options({{"shape", "Square"}, {"max-size", std::int64_t{7}}}));
    EXPECT_EQ(options.shape, Shape::square);
    EXPECT_EQ(options.size, 7);
    EXPECT_EQ(options.scale, 0.1F);
    EXPECT_EQ(to_string(tool.parameter("scale")->fallback), "0.1");
}

TEST(Options, AWrongValueSaysWhatIsAllowed) {
    const Tool tool = make_tool();
    for (const char* text : {"3", "0,5", "nan", "1x", ""}) {
        EXPECT_THAT([&] { return tool.parameter("scale")->parse(text); },
                    ThrowsMessage<UsageError>(StartsWith("scale must be a number from -2 to 2, not ")));
    }
    EXPECT_EQ(tool.parameter("scale")->parse(" +1 "), Value(1.0));
    EXPECT_THROW(tool.make_options({{"max-size", std::int64_t{256}}}), UsageError);
    EXPECT_THAT([&] { tool.make_options({{"max_size", true}}); }, ThrowsMessage<UsageError>(HasSubstr("'max-size'?")));
}

TEST(Options, ANameThatEveryRunHasIsRefused) {
    EXPECT_THROW(ToolOf<Options>({.name = "t"}).option("force", &Options::flip, {}), std::logic_error);
}

TEST(CommandLine, QuotesWhatAShellWouldRead) {
    const Tool tool = make_tool();
    const Values values{{"scale", -1.5},
                        {"shape", "round"},
                        {"label", "it's $HOME"},
                        {"flip", true},
                        {"command", std::vector<std::string>{"cp", "{in}"}}};
    EXPECT_EQ(
        command_line({.tool = &tool, .input = "-in", .output = "my out", .values = values, .only = {"a[1].png"}}),
        R"(tickwork carve ./-in 'my out' --scale=-1.5 --flip --label 'it'\''s $HOME' --only 'a[1].png' -- cp '{in}')");
}

class RecipeFile : public testing::Test {
protected:
    RecipeFile() { tools.add(make_tool()); }

    std::vector<BatchRequest> load(const std::string& text) {
        return load_recipe(folder.write("r.toml", text), tools).requests();
    }

    std::string mistake_in(const std::string& text) {
        try {
            load(text);
        } catch (const UsageError& error) {
            return std::string(error.what()).substr(folder.path().string().size() + 1);
        }
        return "none";
    }

    const std::string step = "format = 1\n[[step]]\ntool = 'carve'\ninput = 'in'\noutput = 'out'\n";
    TempFolder folder;
    Registry tools;
};

TEST_F(RecipeFile, ReadsTheSameAsWindowsSavesIt) {
    const auto steps = load(
        "\xEF\xBB\xBF"
        "format = 1\r\n[[step]]\r\ntool = 'carve'\r\ninput = '美术\\é/'\r\noutput = '../out'\r\n"
        "scale = 1\r\ninclude = '*.png'\r\n");
    ASSERT_EQ(steps.size(), 1);
    EXPECT_EQ(steps[0].input, folder / "美术/é");
    EXPECT_EQ(steps[0].output, folder.path().parent_path() / "out");
    EXPECT_EQ(steps[0].values.at("scale"), Value(1.0));
    EXPECT_THAT(steps[0].include, ElementsAre("*.png"));
    EXPECT_EQ(steps[0].name, "Carve: é");
}

TEST_F(RecipeFile, AMistakeGetsItsLineAndTheNearestName) {
    EXPECT_EQ(mistake_in(step + "max_size = 3"), "r.toml:6: unknown key 'max_size'; did you mean 'max-size'?");
    EXPECT_EQ(mistake_in(step + "\nshape = 'sqare'"),
              "r.toml:7: shape must be round or square, not 'sqare'; did you mean 'square'?");
    EXPECT_EQ(mistake_in("format = 1\n[[step]]\ntool = 'crave'"),
              "r.toml:3: unknown tool 'crave'; did you mean 'carve'?");
    EXPECT_EQ(mistake_in("format = 1\n[[step]]\ntol = 'carve'"), "r.toml:3: unknown key 'tol'; did you mean 'tool'?");
    EXPECT_EQ(mistake_in("format = 1\n[[steps]]"), "r.toml:2: unknown key 'steps'; did you mean 'step'?");
    EXPECT_EQ(mistake_in("format = 1\n[step]"), "r.toml:2: each step must start with [[step]]");
    EXPECT_EQ(mistake_in("format = 1\n[[step]]\ntool = 'carve'\ninput = 'in'"),
              "r.toml:2: the output folder is missing");
    EXPECT_THAT(mistake_in("format = 2\nfuture = true"), StartsWith("r.toml:1: format must be the number 1"));
    EXPECT_THAT(mistake_in(step + "command = 'cp a b'"), StartsWith("r.toml:6: command must be a list"));
    EXPECT_THAT(mistake_in(step + "flip = "), StartsWith("r.toml:6: "));
    EXPECT_THAT(mistake_in("format = 1\n[[step]]\ntool = 'carve'\ninput = \"art\\textures\""),
                HasSubstr("separate folders with /"));
}

}  // namespace
}  // namespace tw::test
