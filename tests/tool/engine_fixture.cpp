#include "engine_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

struct ShoutOptions {
    int marks = 1;
    std::string extension = ".loud";
};

Task<> shout_file(Item& item, const ShoutOptions& options, const std::function<Task<>(Item&)>& before_end) {
    auto text =
        co_await item.stage("Reading", [&](Work& work) { return std::string(to_text(read_file(item.input(), work))); });
    if (*text == "bad") throw FileError(item.input(), "is bad");
    item.detail("length", static_cast<std::int64_t>(text->size()));
    co_await item.write(options.extension, [&](Sink& sink) { sink.write(*text + std::string(options.marks, '!')); });
    if (before_end) co_await before_end(item);
}

}  // namespace

EngineTest::EngineTest(std::uint64_t memory)
    : shout(
          ToolOf<ShoutOptions>({.name = "shout", .menu = "Text/Shout", .extensions = {".txt", ".md"}})
              .option("marks", &ShoutOptions::marks, {.min = 0, .max = 9})
              .option("extension", &ShoutOptions::extension, {})
              .output([](const ShoutOptions& options) { return options.extension; })
              .memory([this](const ShoutOptions&, auto) { return estimate.load(); })
              .each([this](Item& item, const ShoutOptions& options) { return shout_file(item, options, before_end); })),
      runner({.workers = 2, .report_failure = [](const JobView&) {}}),
      engine(runner, {memory, [this](const AnyJob&, const std::shared_ptr<Batch>& batch) { batches.push_back(batch); },
                      [this](const AnyJob&, const BuildNotice& notice) { notices.push_back(notice.text); }, &tools}) {}

BatchRequest EngineTest::request(RunOptions run) const {
    return {.tool = &shout, .input = folder / "in", .output = folder / "out", .run = run};
}

AnyJob EngineTest::start(BatchRequest request) { return runner.start("Batch", engine.run(std::move(request))); }

const Batch& EngineTest::run(BatchRequest request) {
    const AnyJob job = start(std::move(request));
    update_until([&] {
        if (job.question() != nullptr) job.answer(0);
        return job.is_finished();
    });
    if (job.error()) std::rethrow_exception(job.error());
    return *batches.back();
}

void EngineTest::update_until(const std::function<bool()>& condition) {
    const TimePoint limit = runner.now() + 30s;
    for (;;) {
        const UpdateResult result = runner.update(4ms);
        if (condition()) return;
        if (runner.now() > limit) throw std::runtime_error("the condition never came to hold");
        runner.sleep(result, 5ms);
    }
}

Statuses EngineTest::statuses(const Batch& batch) {
    Statuses all;
    for (std::size_t index = 0; index < batch.size(); ++index)
        all[batch.item(index).input] = to_string(batch.item(index).status);
    return all;
}

std::map<std::string, std::string> EngineTest::files_in(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder / name)) {
        const std::string relative = entry.path().lexically_relative(folder / name).string();
        if (entry.is_regular_file() && relative.find(".tickwork/") == std::string::npos)
            files[relative] = folder.read(entry.path());
    }
    return files;
}

}  // namespace tw::test
