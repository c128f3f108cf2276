#include "recipe_fixture.hpp"

#include <format>
#include <ranges>

namespace tw::test {
namespace {

struct BookOptions {
    std::string title = "page";
};

Task<> bind(Item& item, const BookOptions& options) {
    for (std::size_t first = 0; first < item.inputs().size(); first += 2) {
        co_await item.write_as(std::format("{}-{}.txt", options.title, first / 2), [&](Sink& sink, Work& work) {
            for (const auto& input : item.inputs().subspan(first) | std::views::take(2))
                sink.write(read_file(input, work));
        });
    }
}

}  // namespace

RecipeTest::RecipeTest() {
    tools.add(shout);
    tools.add(ToolOf<BookOptions>({.name = "book", .extensions = {".txt"}, .libraries = "none"})
                  .option("title", &BookOptions::title, {})
                  .plan([](const BookOptions&, std::span<const std::string> inputs) {
                      return std::vector<PlannedItem>{{"book", {inputs.begin(), inputs.end()}}};
                  })
                  .each(bind));
}

std::string RecipeTest::step(const std::string& name, const std::string& tool, const std::string& input,
                             const std::string& output, const std::string& more) {
    return std::format("[[step]]\nname = '{}'\ntool = '{}'\ninput = '{}'\noutput = '{}'\n{}\n", name, tool, input,
                       output, more);
}

std::string RecipeTest::shouting(const std::string& name, const std::string& input, const std::string& output,
                                 const std::string& more) {
    return step(name, "shout", input, output, "extension = '.txt'\n" + more);
}

void RecipeTest::write_recipe(const std::string& steps) const { folder.write("tickwork.toml", "format = 1\n" + steps); }

BuildRequest RecipeTest::recipe(RunOptions run) const { return {.recipe = folder / "tickwork.toml", .run = run}; }

Statuses RecipeTest::build(BuildRequest request) {
    batches.clear();
    notices.clear();
    const AnyJob job = runner.start("Build", engine.build(std::move(request)));
    update_until([&] {
        for (const AnyJob& asker : job.children()) asker.answer(0);
        job.answer(0);
        return job.is_finished();
    });
    if (job.error() && batches.empty()) std::rethrow_exception(job.error());
    Statuses tallies;
    for (const auto& batch : batches) tallies[batch->request().title()] = batch->tally();
    return tallies;
}

const Batch& RecipeTest::batch_of(const std::string& name) const {
    for (const auto& batch : batches | std::views::reverse) {
        if (batch->request().title() == name) return *batch;
    }
    throw std::runtime_error("no batch is named " + name);
}

std::vector<std::string> RecipeTest::notes_of(const std::string& name) const {
    std::vector<std::string> texts;
    for (const BatchNote& note : batch_of(name).notes()) texts.push_back(note.text);
    return texts;
}

}  // namespace tw::test
