#include "vertices.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tw {
namespace {

bool has_direction(const aiVector3D& vector) { return std::isnormal(vector.SquareLength()); }

/// A normal that is zero or not a number becomes that of a triangle which uses it, or else points up.
void mend_normals(aiMesh& mesh) {
    if (!mesh.HasNormals()) return;
    const std::span normals(mesh.mNormals, mesh.mNumVertices);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        const auto corner = [&](int index) { return mesh.mVertices[face.mIndices[index]]; };
        for (const unsigned vertex : std::span(face.mIndices, 3)) {
            if (!has_direction(normals[vertex])) normals[vertex] = (corner(1) - corner(0)) ^ (corner(2) - corner(0));
        }
    }
    for (aiVector3D& normal : normals) normal = has_direction(normal) ? normal.Normalize() : aiVector3D(0, 1, 0);
}

bool has_texture(const aiMaterial& material) {
    for (int kind = aiTextureType_DIFFUSE; kind <= AI_TEXTURE_TYPE_MAX; ++kind) {
        if (material.GetTextureCount(static_cast<aiTextureType>(kind)) > 0) return true;
    }
    return false;
}

/// 3ds Max writes a third coordinate. A textured mesh with no UVs shows one texel, as it does in other programs.
void mend_uvs(aiMesh& mesh, const aiMaterial& material) {
    if (!mesh.HasTextureCoords(0) && has_texture(material)) mesh.mTextureCoords[0] = new aiVector3D[mesh.mNumVertices];
    for (unsigned set = 0; mesh.HasTextureCoords(set); ++set) mesh.mNumUVComponents[set] = 2;
}

std::span<aiColor4D> colors_of(const aiMesh& mesh, unsigned set) {
    return mesh.HasVertexColors(set) ? std::span(mesh.mColors[set], mesh.mNumVertices) : std::span<aiColor4D>();
}

/// OBJ has no standard for vertex colours, and scanners write them from 0 to 255.
bool has_byte_colors(const aiMesh* mesh) {
    return std::ranges::any_of(colors_of(*mesh, 0),
                               [](const aiColor4D& color) { return std::max({color.r, color.g, color.b}) >= 2; });
}

void mend_colors(const aiMesh& mesh, float full) {
    const auto unit = [](float value) { return value > 0 ? std::min(value, 1.0F) : 0.0F; };
    for (unsigned set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS; ++set) {
        for (aiColor4D& color : colors_of(mesh, set)) {
            color = {unit(color.r / full), unit(color.g / full), unit(color.b / full), unit(color.a)};
        }
    }
}

}  // namespace

void prepare_vertices(aiScene& scene, bool is_obj) {
    const std::span meshes(scene.mMeshes, scene.mNumMeshes);
    const float full_color = is_obj && std::ranges::any_of(meshes, has_byte_colors) ? 255 : 1;
    for (aiMesh* const mesh : meshes) {
        mend_normals(*mesh);
        mend_uvs(*mesh, *scene.mMaterials[mesh->mMaterialIndex]);
        mend_colors(*mesh, full_color);
    }
}

}  // namespace tw
