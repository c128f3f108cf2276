#include <tickwork/import/load_model.hpp>

#include <format>
#include <system_error>
#include <utility>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/whole_file.hpp>
#include <tickwork/tool/process.hpp>
#include <tickwork/tool/with_work.hpp>

namespace fs = std::filesystem;

namespace tw {
namespace {

bool is_foreign(ModelFormat format) { return format == ModelFormat::fbx || format == ModelFormat::obj; }

std::vector<std::string> import_command(const ForeignModel& source, const fs::path& glb) {
    std::vector<std::string> command{companion_file("bin/tickwork-import").string(),
                                     ascii_lower(format_name(source.format)), source.file.string(), glb.string()};
    for (const ModelReference& library : source.material_libraries) {
        if (!library.file.empty()) command.push_back(library.file.string());
    }
    return command;
}

Task<> convert(const ForeignModel& source, fs::path glb) {
    std::vector<std::string> command = co_await on_worker([&] { return import_command(source, glb); });
    const ProcessResult result = co_await run_process({.command = std::move(command)});
    if (result.ok()) co_return;
    const std::string_view said = std::string_view(result.output).substr(0, result.output.find('\n'));
    const bool is_refusal = result.signal == 0 && !said.empty();
    throw FileError(source.file, std::format("can't be read as {}: {}", format_name(source.format),
                                             is_refusal ? std::string(said) : "the importer " + result.describe()));
}

Task<> convert_in_turn(const ForeignModel& source, fs::path glb, Importers& importers) {
    const AnyJob job = co_await this_job();
    if (!importers.slots) {
        importers.slots =
            Semaphore(job.runner().workers().size(), {.name = "an importer", .paused_holders = PausedHolders::lend});
    }
    const Permit slot = co_await importers.slots->acquire();
    co_await convert(source, std::move(glb));
}

}  // namespace

std::string importer_libraries() { return "Assimp " TICKWORK_ASSIMP_VERSION; }

std::uint64_t model_memory(const fs::path& file) {
    const auto size_of = [](const fs::path& path) {
        std::error_code error;
        const std::uintmax_t size = fs::file_size(path, error);
        return error ? 0 : size;
    };
    // FBX is compressed, and each corner of an OBJ's faces gets a vertex of its own.
    const std::uint64_t copies = model_format_by_name(file) == ModelFormat::fbx ? 30 : 8;
    Work work;
    const std::uint64_t stored = size_of(file) + size_of(fs::path(file).replace_extension(".bin"));
    return (stored + decoded_model_size(file, work)) * copies + (4 << 20);
}

Task<Held<Model>> load_model(Item& item, Importers& importers, std::vector<std::string> other_folders) {
    FileSearch search{.folders = {item.input_folder()},
                      .before_trying = [&](const auto& file) { item.depends_on(file); }};
    for (const std::string& folder : other_folders) search.folders.push_back(item.input_folder() / folder);

    const ModelFormat format = co_await item.stage("Reading", [&](Work&) { return read_model_format(item.input()); });
    if (!is_foreign(format)) {
        co_return co_await item.stage("Reading", [&](Work& work) { return read_gltf(item.input(), search, work); });
    }
    const fs::path glb = co_await item.scratch_file(".glb");
    const auto source = co_await item.stage(
        "Importing", [&](Work& work) { return find_foreign_model(item.input(), format, search, work); });
    co_await convert_in_turn(source, glb, importers);
    co_return co_await item.stage("Reading", [&](Work& work) { return read_converted(source, glb, search, work); });
}

Task<Held<Model>> load_model(Workers workers, fs::path file, FileSearch search) {
    const ModelFormat format = co_await on_worker([&] { return read_model_format(file); });
    if (!is_foreign(format)) {
        co_return co_await with_work([&](Work& work) { return Held(workers, read_gltf(file, search, work)); });
    }
    const Held<std::optional<ScratchFolder>> scratch(workers, {});
    fs::path glb;
    const ForeignModel source = co_await with_work([&](Work& work) {
        glb = scratch->emplace().path() / "model.glb";
        return find_foreign_model(file, format, search, work);
    });
    co_await convert(source, glb);
    co_return co_await with_work([&](Work& work) { return Held(workers, read_converted(source, glb, search, work)); });
}

}  // namespace tw
