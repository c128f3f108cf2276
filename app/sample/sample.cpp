#include "sample.hpp"

#include <algorithm>
#include <format>
#include <set>

#include <tickwork/platform/whole_file.hpp>
#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/walk.hpp>
#include <tickwork/tool/with_work.hpp>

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
    co_await with_work([&](Work& work) { write_missing_files(part, folder, work); });
    bar.advance();
}

sample::Parts asset_parts() {
    sample::Parts parts;
    sample::add_materials(parts);
    sample::add_drawings(parts);
    sample::add_model(parts);
    sample::add_sounds(parts);
    parts.push_back(sample::script());
    return parts;
}

/// A sample has its level, or else was cut short and holds only files of its own, and perhaps a recipe.
void check_folder(const fs::path& folder) {
    if (std::error_code missing; fs::exists(folder / sample::recipe().files.front(), missing)) return;
    std::set<Name> own;
    for (const sample::Part& part : asset_parts()) own.insert(part.files.begin(), part.files.end());
    bool has_own = false;
    Name stranger;
    const auto look_at = [&](Name name) {
        has_own = has_own || own.contains(name);
        if (!own.contains(name)) stranger = std::move(name);
        return stranger.empty() || stranger == Name(recipe_name);
    };
    walk(folder, {.on_file = look_at}, Work());
    if (stranger.empty() || (has_own && stranger == Name(recipe_name))) return;
    throw UsageError(
        std::format("{} already holds {}, so the sample project would be mixed into it: name a new or "
                    "empty folder",
                    folder.string(), stranger.text()));
}

Task<> create(fs::path folder) {
    const sample::Parts parts = asset_parts();
    const sample::Part recipe = sample::recipe();

    const auto bar = co_await progress(parts.size(), "assets");
    const std::size_t workers = (co_await this_job()).runner().workers().size();
    co_await for_each(parts, workers + 1, [&](const sample::Part& part) { return make(part, folder, bar); });
    // The recipe comes last, so a folder that has one has all that it names.
    co_await with_work([&](Work& work) { write_missing_files(recipe, folder, work); });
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

Sample sample_project() { return {.create = create, .batch = long_batch, .check = check_folder}; }

}  // namespace tw
