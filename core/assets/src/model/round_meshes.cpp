#include <algorithm>
#include <cmath>

#include "model/compress.hpp"
#include "model/maps.hpp"
#include "model/position_steps.hpp"
#include "model/texture_uses.hpp"

namespace tw::gltf {
namespace {

/// The step for texture coordinates whose texture is small, or isn't in the model.
constexpr double coarsest_uv_step = 1.0 / 4096;

/// The largest steps that each material's textures allow, by the name of the attribute. Zero allows no rounding.
class UvSteps {
public:
    UvSteps(const Document& document, Work& work) : document_(document), work_(work) {
        for (const Json& material : list(document.json, "materials")) {
            std::map<std::string, double, std::less<>>& steps = materials_.emplace_back();
            for (const TextureUse& use : texture_uses(material)) {
                const Json& transform = extension(*use.info, "KHR_texture_transform");
                const std::size_t set =
                    optional_number(transform, "texCoord").value_or(optional_number(*use.info, "texCoord").value_or(0));
                const auto [x, y] = numbers<2>(transform, "scale", {1, 1});
                double& step = steps.try_emplace(std::format("TEXCOORD_{}", set), coarsest_uv_step).first->second;
                const double repeats = std::max({std::abs(x), std::abs(y), 1e-9});
                step = std::min(step, step_for(document.get("textures", number(*use.info, "index"))) / repeats);
            }
        }
    }

    [[nodiscard]] double of(const Json& primitive, std::string_view attribute) const {
        double step = of_material(primitive, attribute);
        for (const Json& mapping : list(extension(primitive, "KHR_materials_variants"), "mappings"))
            step = std::min(step, of_material(mapping, attribute));
        return step;
    }

private:
    [[nodiscard]] double of_material(const Json& owner, std::string_view attribute) const {
        const std::optional<std::size_t> material = optional_number(owner, "material");
        if (!material || *material >= materials_.size()) return coarsest_uv_step;
        const auto found = materials_[*material].find(attribute);
        return found == materials_[*material].end() ? coarsest_uv_step : found->second;
    }

    /// A coordinate moves by at most an eighth of a texel. With no filtering, any move can show another texel.
    double step_for(const Json& texture) {
        if (!is_filtered(sampler_of(document_, texture))) return 0;
        int side = 1;
        for (const std::size_t image : sources_of(document_, texture)) {
            const auto [entry, is_new] = sides_.try_emplace(image, 4096);
            if (const auto size = is_new ? find_image_size(document_, image, work_) : std::nullopt)
                entry->second = std::max(size->width, size->height);
            side = std::max(side, entry->second);
        }
        return 0.25 / side;
    }

    const Document& document_;
    Work& work_;
    std::map<std::size_t, int> sides_;
    std::vector<std::map<std::string, double, std::less<>>> materials_;
};

/// Of floats, the greatest span of any component.
double largest_range(const Elements& elements) {
    const std::vector<float> values = elements.values();
    double range = 0;
    for (std::size_t row = 0; row < elements.type.rows; ++row) {
        float low = values[row];
        float high = low;
        for (std::size_t at = row; at < values.size(); at += elements.type.rows) {
            low = std::min(low, values[at]);
            high = std::max(high, values[at]);
        }
        range = std::max(range, double{high} - low);
    }
    return range;
}

/// An accessor in one of its meanings, and all the places that have it so.
struct Job {
    enum class Kind { exact, position, position_change, direction, direction_change, uv, color, joints, weights };

    Kind kind = Kind::exact;
    std::size_t accessor = 0;
    const Elements* elements = nullptr;
    double step = std::numeric_limits<double>::infinity();
    std::vector<const Json*> places;
    ColumnRef column;
};

Job::Kind kind_of(const Attribute& attribute, const Json& attributes) {
    using enum Job::Kind;
    const std::string_view name = attribute.name;
    if (name == "POSITION") return attribute.target ? position_change : position;
    if (name == "NORMAL" || name == "TANGENT") return attribute.target ? direction_change : direction;
    if (attribute.target) return exact;
    if (name.starts_with("TEXCOORD_")) return uv;
    if (name == "COLOR_0") return color;
    if (name.starts_with("JOINTS_")) return joints;
    return name == "WEIGHTS_0" && !attributes.contains("WEIGHTS_1") ? weights : exact;
}

class Rounder {
public:
    Rounder(const Document& document, const RestPose& pose, Packer& packer, Work& work)
        : pose_(pose),
          packer_(packer),
          positions_(choose_position_steps(document, pose, packer, work)),
          uv_steps_(document, work) {
        for (const Motion& motion : pose.motions) largest_weight_ = std::max(largest_weight_, motion.weight);
    }

    void add(const Json& primitive) {
        const Json& attributes = child(primitive, "attributes");
        const std::optional<std::size_t> base = optional_number(attributes, "POSITION");
        const auto steps = base ? positions_.find(*base) : positions_.end();
        for (const Attribute& attribute : attributes_of(primitive)) {
            const Elements* const elements = packer_.read(attribute.accessor);
            const Job::Kind kind = kind_of(attribute, attributes);
            const bool is_position = kind == Job::Kind::position || kind == Job::Kind::position_change;
            if (elements == nullptr || kind == Job::Kind::exact || (is_position && steps == positions_.end())) continue;
            const auto [entry, is_new] = by_accessor_.try_emplace({attribute.accessor, kind}, jobs_.size());
            if (is_new) jobs_.push_back({kind, attribute.accessor, elements});
            Job& job = jobs_[entry->second];
            const Json& owner = attribute.target ? primitive.at("targets").at(*attribute.target) : attributes;
            job.places.push_back(&owner.at(attribute.name));
            if (kind == Job::Kind::uv) job.step = std::min(job.step, uv_steps_.of(primitive, attribute.name));
            if (kind == Job::Kind::position_change) change_step_ = std::min(change_step_, step_of(steps->second));
        }
    }

    /// Returns whether any attribute now has a type that needs KHR_mesh_quantization.
    bool finish(Work& work) {
        work.for_range(jobs_.size(), [&](std::size_t index) { jobs_[index].column = round(jobs_[index]); });
        bool needs_extension = false;
        for (const Job& job : jobs_) {
            for (const Json* const place : job.places) packer_.put(*place, job.column);
            const bool is_direction = job.kind == Job::Kind::direction || job.kind == Job::Kind::direction_change;
            needs_extension |= is_direction && job.column->type.component != Component::float32;
        }
        return needs_extension;
    }

private:
    static double step_of(const PositionSteps& steps) { return std::ldexp(1, steps.usual); }

    [[nodiscard]] ColumnRef round(const Job& job) const {
        const Elements& elements = *job.elements;
        switch (job.kind) {
            case Job::Kind::position:
                return grid_column(elements, Use::vertices, positions_.at(job.accessor).exponents);
            case Job::Kind::position_change:
                return grid_column(elements, Use::vertices, change_step_ / largest_weight_);
            case Job::Kind::direction:
                return direction_column(elements);
            case Job::Kind::direction_change:
                return direction_change_column(elements);
            case Job::Kind::uv:
                return round_uvs(elements, job.step);
            case Job::Kind::color:
                return color_column(elements);
            case Job::Kind::joints:
                return joint_column(elements);
            case Job::Kind::weights:
                return round_skin_weights(elements);
            case Job::Kind::exact:
                break;
        }
        return exact_column(elements, Use::vertices);
    }

    static ColumnRef round_uvs(const Elements& elements, double step) {
        if (step == 0 || elements.type.component != Component::float32) return exact_column(elements, Use::vertices);
        // Coordinates in a small range may be meant for a texture that code assigns and tiles.
        const double range = largest_range(elements);
        return grid_column(elements, Use::vertices, range > 0 ? std::min(step, range / 256) : step / 256);
    }

    [[nodiscard]] ColumnRef round_skin_weights(const Elements& elements) const {
        const Component component = pose_.has_coarse_weights ? Component::uint8 : Component::uint16;
        const bool is_finer = elements.type.component_size() > ElementType{component}.component_size();
        const std::optional<Elements> rounded = is_finer ? round_weights(elements, component) : std::nullopt;
        return exact_column(rounded ? *rounded : elements, Use::vertices);
    }

    const RestPose& pose_;
    Packer& packer_;
    std::map<std::size_t, PositionSteps> positions_;
    UvSteps uv_steps_;
    /// One for all morph targets, so that meshes which move together stay together.
    double change_step_ = std::numeric_limits<double>::infinity();
    double largest_weight_ = 1;
    std::vector<Job> jobs_;
    std::map<std::pair<std::size_t, Job::Kind>, std::size_t> by_accessor_;
};

}  // namespace

void round_meshes(Document& document, const RestPose& pose, Packer& packer, Work& work) {
    Rounder rounder(document, pose, packer, work);
    for (const Json& mesh : list(document.json, "meshes")) {
        for (const Json& primitive : list(mesh, "primitives")) {
            work.check();
            if (!unknown_extension_of(mesh, primitive)) rounder.add(primitive);
        }
    }
    if (rounder.finish(work)) document.declare(quantization_extension, Need::required);
}

}  // namespace tw::gltf
