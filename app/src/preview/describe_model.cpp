#include "describe_model.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include <tickwork/assets/model_scene.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/import/load_model.hpp>

#include "scene_drawer.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// One to a line, and only the first few, since a model may have thousands.
std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 12;
    std::string text;
    for (std::size_t index = 0; index < std::min(names.size(), most); ++index) {
        text += std::format("{}{:.200}", index > 0 ? "\n" : "", names[index]);
    }
    return names.size() > most ? std::format("{}\nand {} more", text, with_commas(names.size() - most)) : text;
}

/// A scene knows the sizes of those that it shows.
std::vector<std::string> texture_names(const Model& model, const Scene& scene) {
    std::map<std::string_view, ImageSize> sizes;
    for (const SceneTexture& texture : scene.textures) sizes.emplace(texture.name, texture.size);
    std::vector<std::string> names;
    for (const ModelTexture& texture : model_textures(model)) {
        const auto known = sizes.find(texture.name);
        names.push_back(known == sizes.end()
                            ? texture.name
                            : std::format("{}, {}×{}", texture.name, known->second.width, known->second.height));
    }
    return names;
}

std::vector<Fact> list_facts(const ModelFacts& model, const Scene& scene, const std::vector<std::string>& textures) {
    std::string triangles = with_commas(model.triangles);
    if (scene.triangles != 0 && scene.triangles != model.triangles) {
        triangles += std::format("\n{} in the scene", with_commas(scene.triangles));
    }
    std::vector<Fact> facts{{"Triangles", triangles},
                            {"Vertices", with_commas(model.vertices)},
                            {"Geometry", size_text(model.geometry_bytes)}};
    if (!model.materials.empty()) facts.push_back({"Materials", listed(model.materials)});
    if (!textures.empty()) facts.push_back({"Textures", listed(textures)});
    for (const auto& [name, count] : {std::pair{"Nodes", model.nodes}, std::pair{"Meshes", model.meshes},
                                      std::pair{"Skins", model.skins}, std::pair{"Morphs", model.morph_targets}}) {
        if (count > 0) facts.push_back({name, with_commas(count)});
    }
    // The view has a list of them all.
    const std::size_t animations = model.animations.size();
    if (animations > 0)
        facts.push_back({"Animations", animations > 4 ? with_commas(animations) : listed(model.animations)});
    if (!model.extensions.empty()) facts.push_back({"Extensions", listed(model.extensions)});
    return facts;
}

bool has_its_buffers(const Model& model) {
    return std::ranges::none_of(model.references(), [](const ModelReference& reference) {
        return reference.kind == ModelReference::Kind::buffer && reference.file.empty();
    });
}

/// So that saving a texture shows at once.
void follow_files(const std::vector<TriedFile>& tried, Preview& preview) {
    constexpr std::size_t most_folders = 64;
    std::set<fs::path> folders;
    for (const TriedFile& file : tried) {
        std::error_code error;
        fs::path folder = file.path.parent_path();
        while (folder.has_relative_path() && !fs::is_directory(folder, error)) folder = folder.parent_path();
        if (file.status.kind == FileKind::file || folders.size() < most_folders) folders.insert(std::move(folder));
    }
    if (folders.empty()) return;
    preview.evidence_folders.assign(folders.begin(), folders.end());
    preview.is_outdated = [tried](Work& work) {
        return std::ranges::any_of(tried, [&](const TriedFile& file) {
            work.check();
            return status_of(name_of(file.path)) != file.status;
        });
    };
}

}  // namespace

Task<OpenedModel> open_model(Workers workers, fs::path file, fs::path project) {
    std::vector<TriedFile> tried;
    FileSearch search{
        .folders = {!project.empty() && is_within(file, project) ? project : file.parent_path()},
        .before_trying = [&](const fs::path& path) { tried.push_back({path, status_of(name_of(path))}); }};
    Held<Model> model = co_await load_model(std::move(workers), std::move(file), std::move(search));
    co_return OpenedModel{std::move(model), std::move(tried)};
}

Preview describe_model(const OpenedModel& opened, const Workers& workers, const Uploader& upload, Work& work) {
    constexpr std::size_t most_warnings = 20;
    const ModelFacts facts = model_facts(opened.model);
    Preview preview{.format = std::string(format_name(facts.format))};
    for (const ModelReference& reference : facts.references) {
        if (reference.state == ModelReference::State::found || preview.warnings.size() == most_warnings) continue;
        preview.warnings.push_back(reference.describe());
    }
    Scene scene;
    try {
        if (has_its_buffers(opened.model)) {
            scene = make_scene(opened.model, {}, work);
            preview.model = make_scene_drawer(scene, facts.triangles, workers, upload, work);
            if (!preview.model) preview.warnings.emplace_back("its scene shows nothing");
        }
    } catch (const UndrawableModel& error) {
        preview.warnings.push_back("it " + error.cause());
    }
    preview.warnings.insert(preview.warnings.end(), scene.warnings.begin(), scene.warnings.end());
    for (std::string& warning : preview.warnings) warning = std::format("{:.500}", warning);
    preview.facts = list_facts(facts, scene, texture_names(opened.model, scene));
    follow_files(opened.tried, preview);
    return preview;
}

Image model_thumbnail(Model& model, int side, Work& work) {
    if (!has_its_buffers(model)) return {};
    try {
        // A part of the model may show only a small part of a texture.
        const Scene scene =
            make_scene(model, {.texture_side = std::max(4 * side, 512), .with_animations = false}, work);
        const Pose pose = pose_scene(scene, std::nullopt, 0, work);
        if (pose.radius == 0) return {};
        return draw_pose(pose, close_camera(pose, work), {.size = {side, side}}, work);
    } catch (const UndrawableModel&) {
        return {};
    }
}

}  // namespace tw
