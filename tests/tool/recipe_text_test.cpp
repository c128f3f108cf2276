#include <tickwork/tool/recipe_text.hpp>

#include <format>
#include <random>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/recipe.hpp>

#include "recipe_fixture.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

const std::string top = "# The game\nformat = 1 # keep\n\n# ---- Art ----\n\n";
const std::string first = R"(# About 石
[[step]]
  name   = "石"   # aligned
  tool   = 'shout'
  input  = "in"
  output = "out"
  include = [
    "*.txt", # texts
  ]
  # marks = 3

  # The sky
  [[step.override]]
  files = "sky"
  marks = 2
)";
const std::string second = R"([[step]] # last
tool = "shout"
input = "in"
output = "other"
extension = """
# x"""
)";
const std::string whole = top + first + "\n" + second;

std::string after(const std::function<void(RecipeText&)>& change, const std::string& text = whole) {
    RecipeText recipe(text);
    change(recipe);
    return recipe.text();
}

TEST(RecipeText, AValueChangesInItsPlace) {
    EXPECT_EQ(after([](RecipeText& text) { text.set({0}, "name", "a \"b\""); }),
              replace_all(whole, R"("石"   #)", R"("a \"b\""   #)"));
    EXPECT_EQ(after([](RecipeText& text) { text.set({0, 0}, "marks", 5); }),
              replace_all(whole, "marks = 2", "marks = 5"));
    EXPECT_EQ(after([](RecipeText& text) { text.set({1}, "extension", ".a"); }),
              replace_all(whole, "\"\"\"\n# x\"\"\"", R"(".a")"));
}

TEST(RecipeText, ANewKeyFollowsTheTablesOwn) {
    EXPECT_EQ(after([](RecipeText& text) { text.set({0}, "enabled", false); }),
              replace_all(whole, "  ]\n", "  ]\n  enabled = false\n"));
    EXPECT_EQ(after([](RecipeText& text) { text.set({1}, "name", "B"); }),
              replace_all(whole, "# last\n", "# last\nname = \"B\"\n"));
    EXPECT_EQ(after([](RecipeText& text) { text.set_profiles({"pc", "web"}); }),
              replace_all(whole, "# keep\n", "# keep\nprofiles = [\"pc\", \"web\"]\n"));
}

TEST(RecipeText, ARemovedKeyLeavesItsComment) {
    EXPECT_EQ(after([](RecipeText& text) { text.set({0}, "name", {}); }),
              replace_all(whole, R"(name   = "石"   )", ""));
    EXPECT_EQ(after([](RecipeText& text) { text.set({0}, "output", {}); }),
              replace_all(whole, "  output = \"out\"\n", ""));
}

TEST(RecipeText, TheCommentsInAListStayWithTheirWords) {
    const std::string start =
        "format = 1\nprofiles = [ # all\n  'pc', # Steam, GOG\n  # later:\n  'a', 'b',\n  'web' # itch\n]\n";
    const auto with = [&](const Words& names) {
        return after([&](RecipeText& text) { text.set_profiles(names); }, start).substr(11);
    };
    EXPECT_EQ(with({"pc", "a", "b", "web", "new"}),
              "profiles = [ # all\n  'pc', # Steam, GOG\n  # later:\n  'a', 'b',\n  'web', # itch\n  \"new\",\n]\n");
    EXPECT_EQ(with({"win", "a", "b", "web"}),
              replace_all(replace_all(start.substr(11), "'pc'", "\"win\""), "'web'", "'web',"));
    EXPECT_EQ(with({"web", "b"}), "profiles = [ # all\n  'web', # itch\n  'b',\n  # Steam, GOG\n  # later:\n]\n");
    EXPECT_EQ(with({}), "# all\n# Steam, GOG\n# later:\n# itch\n");
}

TEST(RecipeText, AStepTakesItsCommentsAndOverridesAlong) {
    EXPECT_EQ(after([](RecipeText& text) { text.swap_with_next({0}); }), top + second + "\n" + first);
    EXPECT_EQ(after([](RecipeText& text) { text.duplicate(0); }), top + first + "\n" + first + "\n" + second);
    EXPECT_EQ(after([](RecipeText& text) { text.remove({0}); }), top + second);
    EXPECT_EQ(after([](RecipeText& text) { text.remove({1}); }), top + first);
    EXPECT_EQ(after([](RecipeText& text) { text.remove({0, 0}); }),
              top + first.substr(0, first.find("\n  # The sky")) + "\n" + second);
    EXPECT_EQ(after([](RecipeText& text) { text.remove({1}); }, top + second + first), top + second + "# About 石\n");
}

TEST(RecipeText, AnOverrideGoesAfterTheStepsOthers) {
    EXPECT_EQ(after([](RecipeText& text) { text.add_override(0, {{"files", Words{"a", "b"}}}); }),
              top + first + "\n  [[step.override]]\n  files = [\"a\", \"b\"]\n\n" + second);
}

TEST(RecipeText, AnEmptyTextBecomesARecipe) {
    const auto add = [](RecipeText& text) { text.add_step({{"tool", "shout"}}); };
    EXPECT_EQ(after(add, ""), "format = 1\n\n[[step]]\ntool = \"shout\"\n");
    EXPECT_EQ(after(add, "# To do"), "# To do\nformat = 1\n\n[[step]]\ntool = \"shout\"\n");
}

TEST(RecipeText, WhatIsBetweenBracesIsRefusedWithItsLine) {
    const std::string inline_override = "format = 1\n[[step]]\ntool = 'a'\noverride = [{files = 'x', marks = 1}]\n";
    EXPECT_EQ(after([](RecipeText& text) { text.set({0}, "tool", "b"); }, inline_override),
              replace_all(inline_override, "'a'", "\"b\""));
    EXPECT_THAT([&] { after([](RecipeText& text) { text.add_override(0, {}); }, inline_override); },
                testing::ThrowsMessage<UsageError>(HasSubstr("line 4 has it between braces")));
    EXPECT_THROW(after([](RecipeText& text) { text.add_step({}); }, "step = [{tool = 'a'}]"), UsageError);
    EXPECT_THROW(RecipeText("format =").remove({0}), UsageError);
}

TEST_F(RecipeTest, AnyRunOfChangesReadsBackAsItsModel) {
    const Words texts{"", "a b", "\"q\"", "back\\slash", "石 # no", "line\nend", "[[step]]"};
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        RecipeText text(whole);
        std::vector<RecipeStep> model = parse_recipe(whole, "r.toml", tools).steps;
        for (int round = 0; round < 25; ++round) {
            const std::size_t index = random() % model.size();
            RecipeStep& chosen = model[index];
            const Value value = texts[random() % texts.size()];
            const unsigned kind = random() % 7;
            if (kind == 0) {
                text.set({index}, "extension", chosen.keys["extension"] = value);
            } else if (kind == 1) {
                text.set({index}, "extension", {});
                chosen.keys.erase("extension");
            } else if (kind == 2) {
                text.add_override(index, {{"files", "x"}, {"extension", value}});
                chosen.overrides.push_back({.keys = {{"extension", value}}});
            } else if (kind == 3 && !chosen.overrides.empty()) {
                text.remove({index, 0});
                chosen.overrides.erase(chosen.overrides.begin());
            } else if (kind == 4) {
                text.duplicate(index);
                model.insert(model.begin() + index, RecipeStep(chosen));
            } else if (kind == 5 && index + 1 < model.size()) {
                text.swap_with_next({index});
                std::swap(chosen, model[index + 1]);
            } else if (kind == 6 && model.size() > 1) {
                text.remove({index});
                model.erase(model.begin() + index);
            }
            const Recipe read = parse_recipe(text.text(), "r.toml", tools);
            const auto is_same = [](const RecipeStep& one, const RecipeStep& other) {
                return one.keys == other.keys &&
                       std::ranges::equal(one.overrides, other.overrides, {}, &Override::keys, &Override::keys);
            };
            ASSERT_TRUE(std::ranges::equal(read.steps, model, is_same))
                << std::format("seed {}:\n{}", seed, text.text());
            ASSERT_TRUE(text.text().starts_with(top)) << text.text();
        }
    }
}

}  // namespace
}  // namespace tw::test
