#include "materials.hpp"

#include <format>
#include <span>
#include <stdexcept>
#include <string>

#include <assimp/GltfMaterial.h>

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

/// glTF multiplies a texture by its colour. In FBX the texture replaces the colour. In OBJ a tint is meant, but a grey
/// is only a default: Maya writes black beside each texture, Blender 0.8, and Assimp makes up 0.6.
void neutralize_colors(aiMaterial& material, bool is_obj) {
    const aiColor3D white(1);
    aiColor3D diffuse;
    aiColor3D emissive;
    material.Get(AI_MATKEY_COLOR_DIFFUSE, diffuse);
    material.Get(AI_MATKEY_COLOR_EMISSIVE, emissive);
    if (material.GetTextureCount(aiTextureType_DIFFUSE) > 0 && (!is_obj || diffuse == aiColor3D(diffuse.r))) {
        material.AddProperty(&white, 1, AI_MATKEY_COLOR_DIFFUSE);
    }
    if (material.GetTextureCount(aiTextureType_EMISSIVE) > 0 && (!is_obj || emissive.IsBlack())) {
        material.AddProperty(&white, 1, AI_MATKEY_COLOR_EMISSIVE);
    }
}

/// Naming the colour map as the opacity map too is how both formats ask for its alpha.
void blend_by_alpha(aiMaterial& material) {
    aiString color;
    aiString opacity;
    if (material.GetTexture(aiTextureType_DIFFUSE, 0, &color) != AI_SUCCESS) return;
    if (material.GetTexture(aiTextureType_OPACITY, 0, &opacity) != AI_SUCCESS || opacity != color) return;
    const aiString mode(std::string("BLEND"));
    material.AddProperty(&mode, AI_MATKEY_GLTF_ALPHAMODE);
}

}  // namespace

void prepare_materials(aiScene& scene, bool is_obj) {
    for (aiMaterial* const material : std::span(scene.mMaterials, scene.mNumMaterials)) {
        restate_paths(scene, *material);
        neutralize_colors(*material, is_obj);
        blend_by_alpha(*material);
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
