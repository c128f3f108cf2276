#pragma once

#include "engine_fixture.hpp"

namespace tw::test {

using Files = std::map<std::string, std::string>;

/// Recipes of "shout", and of "book", which binds all its inputs into pages of two.
class RecipeTest : public EngineTest {
protected:
    RecipeTest();

    /// A step in TOML, with any further lines.
    static std::string step(const std::string& name, const std::string& tool, const std::string& input,
                            const std::string& output, const std::string& more = {});
    /// As `step`, for a shout that writes .txt files.
    static std::string shouting(const std::string& name, const std::string& input, const std::string& output,
                                const std::string& more = {});
    void write_recipe(const std::string& steps) const;
    [[nodiscard]] BuildRequest recipe(RunOptions run = {}) const;

    /// Runs it to its end, and gives each step's tally by name.
    Statuses build(BuildRequest request);
    Statuses build(RunOptions run = {}) { return build(recipe(run)); }
    /// The latest of that name.
    [[nodiscard]] const Batch& batch_of(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> notes_of(const std::string& name) const;
};

}  // namespace tw::test
