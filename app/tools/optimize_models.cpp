#include <cstdint>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/import/load_model.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {
namespace {

enum class TextureFormat { keep, ktx2 };

struct ModelOptions {
    std::optional<double> simplify;
    double max_error = MeshSettings().max_error;
    std::vector<std::string> allow_folders;
    bool allow_missing = false;
    bool compress = false;
    std::optional<int> max_texture_size;
    TextureFormat textures = TextureFormat::keep;
    bool share_textures = false;

    [[nodiscard]] bool decodes_textures() const { return max_texture_size || textures == TextureFormat::ktx2; }
};

/// Fails with every file that is needed and can't be had, so that one round of mending is enough.
void check_references(Item& item, const Model& model, const ModelOptions& options) {
    using State = ModelReference::State;
    std::string problems;
    bool any_outside = false;
    for (const ModelReference& reference : model.references()) {
        if (reference.state == State::found) continue;
        const bool is_needed = reference.kind == ModelReference::Kind::buffer ||
                               (reference.kind == ModelReference::Kind::texture && !options.allow_missing);
        if (reference.state == State::elsewhere) {
            if (!reference.absolute) item.note(reference.describe());
        } else if (is_needed) {
            problems += (problems.empty() ? "" : "; ") + reference.describe();
            any_outside |= reference.state == State::outside;
        } else {
            item.add({.kind = "missing", .message = reference.describe() + ", and was left out"});
        }
    }
    if (any_outside) problems += " (--allow-folder lets another folder be read)";
    if (!problems.empty()) throw FileError(item.input(), problems);
}

void optimize_and_report(Item& item, Model& model, const ModelOptions& options, Work& work) {
    const ModelFacts before = model_facts(model);
    MeshReport report = optimize_meshes(
        model, {.simplify = options.simplify, .max_error = options.max_error, .for_compression = options.compress},
        work);
    const ModelFacts after = model_facts(model);

    const auto compare = [&](const std::string& name, std::uint64_t was, std::uint64_t is) {
        item.detail(name + "_before", static_cast<std::int64_t>(was));
        item.detail(name + "_after", static_cast<std::int64_t>(is));
    };
    compare("vertices", before.vertices, after.vertices);
    compare("triangles", before.triangles, after.triangles);
    compare("cache_misses", report.cache_misses_before, report.cache_misses_after);
    for (std::string& note : report.notes) item.note(std::move(note));

    if (!options.simplify) return;
    item.detail("error", report.error);
    if (after.triangles > before.triangles * *options.simplify * 1.1 + 2) {
        item.note(std::format("kept {} of {}, to stay within the error bound", with_commas(after.triangles),
                              counted(before.triangles, "triangle")));
    }
}

Task<> optimize(Item& item, const ModelOptions& options, Importers& importers) {
    auto model = co_await load_model(item, importers, options.allow_folders);
    co_await item.stage("Embedding", [&](Work& work) {
        check_references(item, model, options);
        for (std::string& note : embed_textures(model, options.allow_missing, work)) item.note(std::move(note));
    });
    if (options.decodes_textures()) {
        const TextureSettings settings{options.max_texture_size, options.textures == TextureFormat::ktx2};
        co_await item.add_memory(
            co_await item.stage("Measuring", [&](Work& work) { return memory_to_convert_textures(model, work); }));
        co_await item.stage("Converting textures", [&](Work& work) {
            for (std::string& note : convert_textures(model, settings, work)) item.note(std::move(note));
        });
    }
    if (options.share_textures) {
        co_await item.stage("Writing textures", [&](Work& work) {
            move_textures_out(model, [&](Bytes file, std::string_view extension) {
                return item.write_shared("textures", extension, file, work);
            });
        });
    }
    // Simplifying rewrites the meshes of a compressed model, which shouldn't grow by it.
    const bool compresses = options.compress || (is_compressed(*model) && options.simplify.value_or(1) < 1);
    co_await item.stage("Optimizing", [&](Work& work) { optimize_and_report(item, model, options, work); });
    if (compresses) co_await item.stage("Compressing", [&](Work& work) { compress_model(*model, work); });
    co_await item.write(".glb", [&](Sink& sink, Work& work) { write_glb(std::move(*model), sink, work); });
}

}  // namespace

Tool optimize_models_tool() {
    using Options = ModelOptions;
    return ToolOf<Options>({.name = "optimize-models",
                            .menu = "Models/Optimize models",
                            .help = "Turns glTF, GLB, FBX and OBJ into self-contained GLB that a GPU draws faster.",
                            .extensions = {model_extensions().begin(), model_extensions().end()},
                            .version = 5,
                            .libraries = importer_libraries() + ", " + model_libraries()})
        .option("simplify", &Options::simplify,
                {.help = "The share of triangles to keep: 0.5 aims for half.", .min = 0.001, .max = 1})
        .option("max-error", &Options::max_error,
                {.help = "How far simplifying may move a surface, as a share of its mesh's size.", .min = 0, .max = 1})
        .option("compress", &Options::compress,
                {.help = "Rounds and compresses vertices and animations. The loader needs EXT_meshopt_compression."})
        .option("max-texture-size", &Options::max_texture_size,
                {.help = "Shrinks each texture whose longest side is over this.", .min = 4, .max = max_image_side})
        .choice("textures", &Options::textures, {{"keep", TextureFormat::keep}, {"ktx2", TextureFormat::ktx2}},
                {.help = "ktx2 cooks each texture as UASTC with mips. The loader needs KHR_texture_basisu."})
        .option("share-textures", &Options::share_textures,
                {.help = "Writes each texture once, in OUT/textures, for all the models that use it."})
        .option("allow-folder", &Options::allow_folders,
                {.help = "Another folder whose files may be embedded, relative to the input folder."})
        .option("allow-missing", &Options::allow_missing,
                {.help = "Leaves out a texture that can't be had, with a warning, where the model would fail."})
        .output(".glb")
        .memory(
            [](const Options&, std::span<const std::filesystem::path> inputs) { return model_memory(inputs.front()); })
        .each([importers = std::make_shared<Importers>()](Item& item, const Options& options) {
            return optimize(item, options, *importers);
        });
}

}  // namespace tw
