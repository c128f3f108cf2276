#include <algorithm>
#include <format>
#include <map>
#include <stdexcept>
#include <utility>

#include <assimp/MemoryIOWrapper.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include <tickwork/base/sink.hpp>

#include "scene.hpp"

namespace tw {
namespace {

constexpr std::string_view model_name = "model.obj";

/// All that Assimp can open: the model, and under any other name a library with no materials, as we read those.
class GivenFiles final : public Assimp::IOSystem {
public:
    explicit GivenFiles(std::string model) : model_(std::move(model)) {}

    bool Exists(const char* /*file*/) const override { return true; }
    [[nodiscard]] char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* file, const char* /*mode*/) override {
        const Bytes bytes = to_bytes(file == model_name ? std::string_view(model_) : "# No materials\n");
        return new Assimp::MemoryIOStream(bytes.data(), bytes.size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    std::string model_;
};

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words;
    for (std::size_t at = line.find_first_not_of(" \t"); at < line.size(); at = line.find_first_not_of(" \t", at)) {
        words.push_back(line.substr(at, line.find_first_of(" \t", at) - at));
        at += words.back().size();
    }
    return words;
}

/// A last line with no line break may be whole, so it is only refused if it lacks something.
void refuse_cut_line(std::string_view text) {
    const std::vector<std::string_view> words = words_of(text.substr(text.find_last_of("\r\n") + 1));
    if (words.empty()) return;
    const std::string_view keyword = words.front();
    const bool needs_three = keyword == "v" || keyword == "vn" || keyword == "f";
    if (!needs_three && keyword != "vt") return;
    const auto slashes = [](std::string_view word) { return std::ranges::count(word, '/'); };
    const bool is_whole = words.size() > (needs_three ? 3 : 2) && slashes(words.back()) == slashes(words[1]) &&
                          !words.back().ends_with('-') && words.back().ends_with('/') == words[1].ends_with('/');
    if (is_whole) return;
    throw std::runtime_error(std::format("it is cut short, inside line {}", std::ranges::count(text, '\n') + 1));
}

bool has_statement(std::string_view text, std::string_view keyword) {
    for (std::size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
        if (at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r') return true;
    }
    return false;
}

/// OBJ has no standard for vertex colours, and scanners write them from 0 to 255.
bool has_byte_colors(const aiMesh* mesh) {
    return mesh->HasVertexColors(0) &&
           std::ranges::any_of(std::span(mesh->mColors[0], mesh->mNumVertices),
                               [](const aiColor4D& color) { return std::max({color.r, color.g, color.b}) >= 2; });
}

class ObjReader {
public:
    ObjReader(const aiScene& source, std::span<const std::string> libraries) : source_(source) {
        Work work;
        for (const std::string& library : libraries) {
            for (Surface& surface : read_mtl_surfaces(library, work)) {
                surfaces_.try_emplace(surface.name, scene_.surfaces.size());
                scene_.surfaces.push_back(std::move(surface));
            }
        }
        has_library_ = !libraries.empty();
        full_color_ = std::ranges::any_of(std::span(source.mMeshes, source.mNumMeshes), has_byte_colors) ? 255 : 1;
    }

    Scene run(const std::string& name) {
        add_node(*source_.mRootNode, name);
        if (scene_.meshes.empty()) throw std::runtime_error("it holds no mesh");
        return std::move(scene_);
    }

private:
    std::uint32_t find_surface(const aiMesh& part) {
        const std::string name = source_.mMaterials[part.mMaterialIndex]->GetName().C_Str();
        if (name == AI_DEFAULT_MATERIAL_NAME && !surfaces_.contains(name)) return 0;
        const auto [entry, is_new] = surfaces_.try_emplace(name, scene_.surfaces.size());
        if (is_new) scene_.surfaces.push_back({.name = name});
        if (is_new && has_library_)
            scene_.notes.insert(std::format("the material \"{}\" is in no library, and is plain", name));
        return entry->second;
    }

    /// Assimp makes a part of each run of faces that have one material.
    void append(Mesh& mesh, const aiMesh& part) {
        const std::uint32_t surface = find_surface(part);
        const auto add_corner = [&](unsigned vertex) {
            if (vertex >= part.mNumVertices) throw std::runtime_error("a face names a vertex that it doesn't have");
            const auto floats = [&](const aiVector3D* all) {
                return all != nullptr ? Float3{all[vertex].x, all[vertex].y, all[vertex].z} : Float3{};
            };
            mesh.corners.push_back(mesh.points.size());
            mesh.points.push_back(to_vector(floats(part.mVertices)));
            if (has_normals_) mesh.normals.push_back(floats(part.mNormals));
            const Float3 uv = floats(part.mTextureCoords[0]);
            for (auto& set : mesh.uv_sets) set.push_back({uv[0], uv[1]});
            const aiColor4D color = part.HasVertexColors(0) ? part.mColors[0][vertex] / full_color_ : aiColor4D(1);
            for (auto& set : mesh.color_sets) set.push_back({color.r, color.g, color.b, 1});
        };
        const auto add_face = [&](std::span<const unsigned> vertices) {
            if (vertices.empty()) return;
            mesh.faces.push_back({static_cast<std::uint32_t>(mesh.corners.size()),
                                  static_cast<std::uint32_t>(vertices.size()), surface});
            std::ranges::for_each(vertices, add_corner);
        };
        for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) add_face({face.mIndices, face.mNumIndices});
        for (unsigned vertex = 0; part.mNumFaces == 0 && vertex < part.mNumVertices; ++vertex) add_face({&vertex, 1});
    }

    void add_node(const aiNode& node, const std::string& name) {
        Mesh mesh{.name = name};
        const std::span parts(node.mMeshes, node.mNumMeshes);
        has_normals_ = false;
        for (const unsigned index : parts) {
            const aiMesh& part = *source_.mMeshes[index];
            has_normals_ |= part.HasNormals();
            if (part.HasTextureCoords(0)) mesh.uv_sets.resize(1);
            if (part.HasVertexColors(0)) mesh.color_sets.resize(1);
        }
        for (const unsigned index : parts) append(mesh, *source_.mMeshes[index]);
        if (!mesh.faces.empty()) {
            scene_.nodes.push_back({.name = name, .mesh = scene_.meshes.size()});
            scene_.meshes.push_back(std::move(mesh));
        }
        for (const aiNode* const child : std::span(node.mChildren, node.mNumChildren))
            add_node(*child, child->mName.C_Str());
    }

    const aiScene& source_;
    Scene scene_;
    std::map<std::string, std::uint32_t> surfaces_;
    float full_color_ = 1;
    bool has_library_ = false;
    bool has_normals_ = false;
};

}  // namespace

Scene read_obj(std::string text, std::span<const std::string> libraries, const std::string& name) {
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    refuse_cut_line(text);
    const bool has_free_forms = has_statement(text, "cstype");
    if (has_free_forms && !has_statement(text, "f "))
        throw std::runtime_error("it holds only NURBS: export them as polygons");
    // Assimp refuses a very short file, and needs the last line ended.
    text += "\n# The end of the file\n";

    Assimp::Importer importer;
    importer.SetIOHandler(new GivenFiles(std::move(text)));
    const aiScene* const source = importer.ReadFile(std::string(model_name), 0);
    if (source == nullptr) throw std::runtime_error(importer.GetErrorString());
    Scene scene = ObjReader(*source, libraries).run(name);
    if (has_free_forms) scene.notes.insert("NURBS were left out");
    return scene;
}

}  // namespace tw
