#include "materials.hpp"

#include <format>
#include <span>
#include <stdexcept>
#include <string>

namespace tw {
namespace {

/// A path needn't be UTF-8, and JSON must be.
std::string percent_encoded(std::string_view path) {
    std::string uri;
    for (const char letter : path) {
        const auto byte = static_cast<unsigned char>(letter);
        uri += byte < ' ' || byte > '~' || letter == '%' ? std::format("%{:02X}", byte) : std::string(1, letter);
    }
    if (uri.size() >= AI_MAXLEN) throw std::runtime_error("a texture's path is too long");
    return uri;
}

void restate_paths(const aiScene& scene, aiMaterial& material) {
    for (int kind = aiTextureType_DIFFUSE; kind <= AI_TEXTURE_TYPE_MAX; ++kind) {
        const auto type = static_cast<aiTextureType>(kind);
        for (unsigned slot = 0; slot < material.GetTextureCount(type); ++slot) {
            aiString path;
            if (material.GetTexture(type, slot, &path) != AI_SUCCESS) continue;
            const auto [embedded, index] = scene.GetEmbeddedTextureAndIndex(path.C_Str());
            path = embedded != nullptr ? std::format("*{}", index) : percent_encoded(path.C_Str());
            material.AddProperty(&path, AI_MATKEY_TEXTURE(type, slot));
        }
    }
}

/// glTF multiplies a texture by its colour. In FBX the texture replaces the colour, and in OBJ Assimp makes up a grey
/// or a black where the file gives none.
void neutralize_color(aiMaterial& material, aiTextureType type, const char* key, bool is_obj, float made_up) {
    aiColor3D color;
    material.Get(key, 0, 0, color);
    if (material.GetTextureCount(type) == 0 || (is_obj && color != aiColor3D(made_up))) return;
    const aiColor3D white(1);
    material.AddProperty(&white, 1, key);
}

}  // namespace

void prepare_materials(aiScene& scene, bool is_obj) {
    for (aiMaterial* const material : std::span(scene.mMaterials, scene.mNumMaterials)) {
        restate_paths(scene, *material);
        neutralize_color(*material, aiTextureType_DIFFUSE, "$clr.diffuse", is_obj, 0.6F);
        neutralize_color(*material, aiTextureType_EMISSIVE, "$clr.emissive", is_obj, 0);
        // Most exporters put a normal map in the bump slot. The reader drops it again if it proves to be heights.
        aiString bump;
        const bool has_bump = material->GetTexture(aiTextureType_HEIGHT, 0, &bump) == AI_SUCCESS;
        if (has_bump && material->GetTextureCount(aiTextureType_NORMALS) == 0) {
            material->AddProperty(&bump, AI_MATKEY_TEXTURE_NORMALS(0));
        }
    }
    for (aiTexture* const texture : std::span(scene.mTextures, scene.mNumTextures)) {
        texture->mFilename = std::string(aiScene::GetShortFilename(texture->mFilename.C_Str()));
    }
}

}  // namespace tw
