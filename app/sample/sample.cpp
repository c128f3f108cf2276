#include "sample.hpp"

#include <algorithm>

#include <tickwork/tool/files.hpp>

#include "parts.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

void write_missing_files(const sample::Part& part, const fs::path& folder, Work& work) {
    const auto exists = [&](const std::string& file) {
        std::error_code unreadable;
        return fs::exists(fs::symlink_status(folder / file, unreadable));
    };
    if (std::ranges::all_of(part.files, exists)) return;
    std::vector<MemorySink> sinks(part.files.size());
    part.make(sinks, work);
    for (std::size_t index = 0; index < sinks.size(); ++index) {
        if (!exists(part.files[index])) write_whole_file(folder / part.files[index], to_text(sinks[index].bytes()));
    }
}

Task<> make(const sample::Part& part, const fs::path& folder, const Bar& bar) {
    (co_await this_job()).set_name(part.files.front());
    co_await on_worker([&](const std::stop_token& stop) {
        Work work(stop);
        write_missing_files(part, folder, work);
    });
    bar.advance();
}

Task<> create(fs::path folder) {
    sample::Parts parts;
    sample::add_materials(parts);
    sample::add_drawings(parts);
    sample::add_model(parts);
    sample::add_sounds(parts);
    const sample::Part recipe = sample::recipe();

    const auto bar = co_await progress(parts.size(), "assets");
    const std::size_t workers = (co_await this_job()).runner().workers().size();
    co_await for_each(parts, workers + 1, [&](const sample::Part& part) { return make(part, folder, bar); });
    // The recipe comes last, so a folder that has one has all that it names.
    co_await on_worker([&] {
        Work work;
        write_missing_files(recipe, folder, work);
    });
}

BatchRequest long_batch(const Registry& tools, const fs::path& folder) {
    return {.tool = tools.find("convert-images"),
            .name = "Enlarge the sample textures",
            .input = folder / "textures",
            .output = folder / "build/enlarged",
            .values = {{"format", std::string("webp")}, {"quality", std::int64_t{90}}, {"scale", 3.0}},
            .run = {.force = true}};
}

}  // namespace

Sample sample_project() { return {.create = create, .batch = long_batch}; }

}  // namespace tw
