#include "skins.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace tw {
namespace {

void add_bone(aiMesh& mesh, aiNode& node, std::span<const aiVertexWeight> weights) {
    // Assimp's structures own plain arrays.
    auto** const bones = new aiBone*[mesh.mNumBones + 1];
    std::copy_n(mesh.mBones, mesh.mNumBones, bones);
    delete[] mesh.mBones;
    mesh.mBones = bones;
    aiBone& bone = *(bones[mesh.mNumBones++] = new aiBone);
    bone.mName = node.mName;
    bone.mNumWeights = weights.size();
    bone.mWeights = new aiVertexWeight[weights.size()];
    std::ranges::copy(weights, bone.mWeights);
}

void normalize_weights(aiMesh& mesh, aiNode& node) {
    const std::span bones(mesh.mBones, mesh.mNumBones);
    std::vector<float> totals(mesh.mNumVertices);
    for (const aiBone* const bone : bones) {
        for (aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
            weight.mWeight = std::max(0.0F, weight.mWeight);
            totals.at(weight.mVertexId) += weight.mWeight;
        }
    }
    for (const aiBone* const bone : bones) {
        for (aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
            if (weight.mWeight > 0) weight.mWeight /= totals[weight.mVertexId];
        }
    }
    std::vector<aiVertexWeight> loose;
    for (unsigned vertex = 0; vertex < totals.size(); ++vertex) {
        if (totals[vertex] == 0) loose.emplace_back(vertex, 1.0F);
    }
    if (!loose.empty()) add_bone(mesh, node, loose);
}

void visit(aiScene& scene, aiNode& node) {
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
        if (scene.mMeshes[index]->HasBones()) normalize_weights(*scene.mMeshes[index], node);
    }
    for (aiNode* const child : std::span(node.mChildren, node.mNumChildren)) visit(scene, *child);
}

}  // namespace

void prepare_skins(aiScene& scene) { visit(scene, *scene.mRootNode); }

}  // namespace tw
