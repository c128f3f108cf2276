#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <numeric>

#include "fbx_mesh.hpp"

namespace tw::fbx {
namespace {

[[noreturn]] void refuse(const Mesh& mesh, std::string_view cause) {
    throw Unreadable(std::format("the mesh \"{}\" {}", mesh.name, cause));
}

/// Returns whether a weight was lost, as the point has four stronger ones.
bool add_influence(Influences& all, std::uint16_t joint, float weight) {
    for (std::size_t slot = 0; slot < 4; ++slot) {
        if (all.joints[slot] != joint || all.weights[slot] == 0) continue;
        all.weights[slot] += weight;
        return false;
    }
    for (std::size_t slot = 0; slot < 4; ++slot) {
        if (weight <= all.weights[slot]) continue;
        std::swap(weight, all.weights[slot]);
        std::swap(joint, all.joints[slot]);
    }
    return weight > 0;
}

/// Its "Transform" leads from the mesh's node to the bone, as they stood when they were bound.
std::uint16_t add_joint(const Object& cluster, std::size_t node, const Mesh& mesh, Skin& skin) {
    const std::vector<double> numbers = cluster.record["Transform"].numbers();
    if (numbers.size() != 16 || !std::ranges::all_of(numbers, [](double value) { return std::abs(value) < 1e30; })) {
        refuse(mesh, "has a bone whose bind pose is damaged");
    }
    const std::size_t joint = std::ranges::find(skin.joints, node) - skin.joints.begin();
    if (joint >= 0xFFFF) refuse(mesh, "has more bones than glTF allows");
    if (joint == skin.joints.size()) {
        skin.joints.push_back(node);
        auto& matrix = skin.inverse_binds.emplace_back();
        for (std::size_t cell = 0; cell < 15; ++cell)
            matrix[cell] = cell % 4 == 3 ? 0 : static_cast<float>(numbers[cell]);
        matrix[15] = 1;
    }
    return static_cast<std::uint16_t>(joint);
}

/// Dual quaternions and glTF's linear blending agree only on points that one bone moves.
void refuse_dual_quaternions(const Record& skin, const Mesh& mesh) {
    const std::string_view type = skin["SkinningType"].text();
    const auto is_positive = [](double weight) { return weight > 0; };
    if (type != "DualQuaternion" &&
        (type != "Blend" || std::ranges::none_of(skin["BlendWeights"].numbers(), is_positive)))
        return;
    if (std::ranges::any_of(mesh.influences, [](const Influences& point) { return point.weights[1] > 0; })) {
        refuse(mesh, "is skinned with dual quaternions, which glTF lacks: export it with linear skinning");
    }
}

std::vector<Vec3> read_vectors(const Record& record) {
    const std::vector<double> numbers = record.numbers();
    std::vector<Vec3> vectors;
    for (std::size_t at = 0; at + 2 < numbers.size(); at += 3)
        vectors.emplace_back(numbers[at], numbers[at + 1], numbers[at + 2]);
    return vectors;
}

Shape read_shape(const Object& geometry, const Mesh& mesh) {
    Shape shape{.name = geometry.name,
                .offsets = read_vectors(geometry.record["Vertices"]),
                .normal_offsets = read_vectors(geometry.record["Normals"])};
    for (const std::int64_t point : geometry.record["Indexes"].integers()) {
        if (point < 0 || point >= std::ssize(mesh.points)) refuse(mesh, "has a blend shape of another mesh");
        shape.points.push_back(static_cast<std::uint32_t>(point));
    }
    if (shape.offsets.size() != shape.points.size()) refuse(mesh, "has a damaged blend shape");
    if (shape.normal_offsets.size() != shape.points.size()) shape.normal_offsets.clear();
    return shape;
}

ShapeChannel read_channel(const File& file, const Object& object, Mesh& mesh) {
    ShapeChannel channel{
        .object = &object,
        .percent = object.properties.number("DeformPercent", object.record["DeformPercent"].value().number)};
    const std::vector<double> full = object.record["FullWeights"].numbers();
    const std::vector<const Object*> shapes = object.all("Geometry", "Shape");
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        Shape& shape = mesh.shapes.emplace_back(read_shape(*shapes[index], mesh));
        // Maya names a channel "blendShape1.Smile".
        const std::string name = file.is_from_blender() ? object.name : object.name.substr(object.name.find('.') + 1);
        if (shapes.size() == 1 && !name.empty()) shape.name = name;
        // Blender uses this list for the weight of each point in the shape's vertex group.
        const bool is_per_point = file.is_from_blender() && full.size() == shape.offsets.size();
        for (std::size_t at = 0; is_per_point && at < full.size(); ++at) shape.offsets[at] *= full[at] / 100;
        channel.peaks.push_back(file.is_from_blender() || index >= full.size() ? 100 : full[index]);
        if (!std::isfinite(channel.peaks.back())) refuse(mesh, "has a damaged blend shape");
    }
    std::vector<float> weights;
    channel.weigh(channel.percent, weights);
    for (std::size_t index = 0; index < weights.size(); ++index) {
        if (!std::isfinite(weights[index])) refuse(mesh, "has a damaged blend shape");
        mesh.shapes[mesh.shapes.size() - weights.size() + index].weight = weights[index];
    }
    return channel;
}

}  // namespace

std::optional<Skin> read_skin(const Object& geometry, const Rig& rig, Mesh& mesh, Scene& scene) {
    std::vector<const Object*> skins = geometry.all("Deformer", "Skin");
    std::erase_if(skins, [](const Object* skin) { return skin->first("Deformer", "Cluster") == nullptr; });
    if (skins.empty()) return std::nullopt;
    if (skins.size() > 1) refuse(mesh, "has several skins, and glTF allows one");

    Skin skin;
    bool has_lost_weights = false;
    mesh.influences.resize(mesh.points.size());
    for (const Object* const cluster : skins[0]->all("Deformer", "Cluster")) {
        const std::vector<std::int64_t> points = cluster->record["Indexes"].integers();
        const std::vector<double> weights = cluster->record["Weights"].numbers();
        const std::optional<std::size_t> bone = rig.find(cluster->first("Model"));
        if (!bone || (points.empty() && !cluster->record["Transform"].exists())) continue;
        if (points.size() != weights.size()) refuse(mesh, "has damaged bone weights");
        if (cluster->record["Mode"].text() == "Additive") refuse(mesh, "has additive bone weights, which glTF lacks");
        const std::uint16_t joint = add_joint(*cluster, *bone, mesh, skin);
        for (std::size_t index = 0; index < points.size(); ++index) {
            if (points[index] < 0 || points[index] >= std::ssize(mesh.points) || !(weights[index] > 1e-9)) continue;
            const auto weight = static_cast<float>(std::min(weights[index], 1e9));
            has_lost_weights |= add_influence(mesh.influences[points[index]], joint, weight);
        }
    }
    refuse_dual_quaternions(skins[0]->record, mesh);
    if (has_lost_weights) scene.notes.insert("vertices with more than four bones kept the strongest four");

    for (auto& [joints, weights] : mesh.influences) {
        if (weights[0] == 0) {
            joints[0] = static_cast<std::uint16_t>(skin.joints.size());
            weights[0] = 1;
        }
        const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
        for (float& weight : weights) weight /= total;
    }
    return skin;
}

void ShapeChannel::weigh(double position, std::vector<float>& weights) const {
    // The mesh itself is the shape at 0. Between two peaks their shapes mix, and the last pair carries on past the end.
    std::vector<double> stops = peaks;
    stops.push_back(0);
    std::ranges::sort(stops);
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    const std::size_t first = weights.size();
    weights.resize(first + peaks.size());
    if (stops.size() < 2) return;
    const auto high = std::upper_bound(stops.begin() + 1, stops.end() - 1, position);
    const double share = (position - *(high - 1)) / (*high - *(high - 1));
    for (std::size_t shape = 0; shape < peaks.size(); ++shape) {
        if (peaks[shape] == *high) weights[first + shape] = static_cast<float>(share);
        if (peaks[shape] == *(high - 1)) weights[first + shape] = static_cast<float>(1 - share);
    }
}

std::vector<ShapeChannel> read_shapes(const File& file, const Object& geometry, Mesh& mesh) {
    std::vector<ShapeChannel> channels;
    for (const Object* const deformer : geometry.all("Deformer", "BlendShape")) {
        for (const Object* const object : deformer->all("Deformer", "BlendShapeChannel")) {
            if (object->first("Geometry", "Shape") != nullptr) channels.push_back(read_channel(file, *object, mesh));
        }
    }
    return channels;
}

}  // namespace tw::fbx
