#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include <tickwork/assets/model_surface.hpp>
#include <tickwork/base/text.hpp>

#include "model/phong.hpp"

namespace tw {
namespace {

using fbx::Object;
using fbx::Properties;
using Color = std::array<double, 3>;
using enum MapSlot;

constexpr Color white{1, 1, 1};

struct SlotNames {
    MapSlot slot;
    /// Properties, in lower case and less all before their last "|", each between spaces.
    std::string_view names;
};

constexpr std::array<SlotNames, 11> slot_names{{
    {color, " diffusecolor diffuse basecolor base_color_map tex_color_map "},
    {opacity,
     " transparentcolor transparencyfactor opacity opacity_map cutout_map geometry_opacity_map "
     "geometryopacity "},
    {roughness,
     " shininess shininessexponent specularroughness roughness_map specular_roughness_map glossiness_map "
     "tex_roughness_map "},
    {metal, " metalness basemetalness metalness_map base_metalness_map tex_metallic_map "},
    {normal, " normalmap norm_map tex_normal_map geometry_normal_map "},
    {bump, " bump bump_map normalcamera "},
    {emissive, " emissivecolor emissioncolor emit_color_map emission_color_map tex_emissive_map "},
    {specular, " specularcolor specularfactor specular specular_map specular_color_map refl_color_map "},
    {occlusion, " ao_map tex_ao_map "},
    {other_color,
     " reflectioncolor transmissioncolor subsurfacecolor coatcolor sheencolor trans_color_map "
     "sss_color_map coat_color_map transmission_color_map subsurface_color_map fuzz_color_map "},
    {other_data,
     " displacementcolor displacement_map reflectionfactor transmission transparency_map coat coat_map "
     "coatroughness coat_rough_map coat_roughness_map diffuseroughness diff_rough_map anisotropy_map "},
}};

MapSlot find_slot(std::string_view lower_name) {
    const std::string key = std::format(" {} ", lower_name);
    const auto* const found = std::ranges::find_if(
        slot_names, [&](const SlotNames& row) { return row.names.find(key) != std::string_view::npos; });
    return found == slot_names.end() ? other : found->slot;
}

/// The names that one physically based material has for its values.
struct Shader {
    std::string_view prefix, color, weight, roughness, metal, emissive, emission, specular, specular_weight, index,
        transmission, coat, coat_roughness, opacity;
};

/// Each is known by its colour and its roughness, or failing that by its colour.
constexpr std::array<Shader, 6> shaders{{
    // Standard Surface, and Arnold's.
    {"Maya|", "baseColor", "base", "specularRoughness", "metalness", "emissionColor", "emission", "specularColor",
     "specular", "specularIOR", "transmission", "coat", "coatRoughness", "opacity"},
    // Stingray PBS.
    {"Maya|", "base_color", "", "roughness", "metallic", "emissive", "emissive_intensity", "", "", "", "", "", "",
     "opacity"},
    // Physical Material.
    {"3dsMax|Parameters|", "base_color", "base_weight", "roughness", "metalness", "emit_color", "emission",
     "refl_color", "reflectivity", "trans_ior", "transparency", "coating", "coat_roughness"},
    // OpenPBR.
    {"3dsMax|Parameters|", "base_color", "base_weight", "specular_roughness", "base_metalness", "emission_color",
     "emission_weight", "specular_color", "specular_weight", "specular_ior", "transmission_weight", "coat_weight",
     "coat_roughness"},
    // The two PBR Materials.
    {"3dsMax|main|", "baseColor", "", "roughness", "metalness", "emit_color"},
    {"3dsMax|main|", "baseColor", "", "glossiness", "", "emit_color"},
}};

double mean(const Color& value) { return (value[0] + value[1] + value[2]) / 3; }

std::string_view file_name(const Object& texture) {
    for (const Object* const holder : {&texture, texture.first("Video")}) {
        if (holder == nullptr) continue;
        for (const char* const key : {"RelativeFilename", "FileName", "Filename"}) {
            if (!holder->record[key].text().empty()) return holder->record[key].text();
        }
    }
    for (const fbx::Record& property : texture.record["Properties70"].children) {
        if (ascii_lower(property.text()).ends_with("|filename")) return property.text(4);
    }
    return {};
}

/// 3ds Max puts nodes that change nothing, such as Normal Bump, between a material and its image.
const Object* find_image(const Object* texture) {
    for (int depth = 0; texture != nullptr && depth < 8; ++depth) {
        if (!file_name(*texture).empty()) return texture;
        const auto source = std::ranges::find_if(texture->inputs, [](const fbx::Connection& input) {
            const std::string name = ascii_lower(input.property);
            return name.ends_with("|sourcemap") || name.ends_with("|normal_map") || name.ends_with("|bump_map.shader");
        });
        texture = source == texture->inputs.end() ? nullptr : source->object;
    }
    return nullptr;
}

class SurfaceReader {
public:
    SurfaceReader(const fbx::File& file, const Object& material)
        : file_(file), material_(material), values_(material.properties), is_blender_(file.is_from_blender()) {}

    Surface run() {
        surface_.name = material_.name;
        if (const Shader* const shader = find_shader()) {
            read_physical(*shader);
        } else {
            read_classic();
        }
        // 3ds Max repeats some of a material's own maps in the classic slots, so its own come first.
        for (const bool own : {true, false}) {
            for (const fbx::Connection& input : material_.inputs) {
                if ((input.property.find('|') != std::string_view::npos) == own) read_input(input);
            }
        }
        return std::move(surface_);
    }

private:
    [[nodiscard]] const Shader* find_shader() const {
        const Shader* found = nullptr;
        for (const Shader& shader : shaders) {
            const std::string prefix(shader.prefix);
            if (!values_.has(prefix + std::string(shader.color))) continue;
            if (values_.has(prefix + std::string(shader.roughness))) return &shader;
            if (found == nullptr) found = &shader;
        }
        return found;
    }

    void read_physical(const Shader& shader) {
        const auto key = [&](std::string_view name) { return std::string(shader.prefix).append(name); };
        const auto number = [&](std::string_view name, double otherwise) {
            return values_.number(key(name), otherwise);
        };
        color_weight_ = number(shader.weight, 1);
        surface_.color = scaled(values_.triple(key(shader.color)), color_weight_);
        is_glossiness_ = number("roughness_inv", 0) != 0 || number("useGlossiness", 0) == 1;
        surface_.roughness = is_glossiness_ ? 1 - number(shader.roughness, 0.5) : number(shader.roughness, 0.5);
        surface_.metal = number(shader.metal, number("baseMetalness", 0));
        emission_ = number(shader.emission, values_.has(key("emissionLuminance")) ? 0 : 1);
        surface_.emissive = scaled(values_.triple(key(shader.emissive)), emission_);
        surface_.specular = scaled(values_.triple(key(shader.specular), white), number(shader.specular_weight, 1));
        surface_.index_of_refraction = number(shader.index, 1.5);
        surface_.transmission = number(shader.transmission, 0);
        surface_.coat = number(shader.coat, 0);
        surface_.coat_roughness = number(shader.coat_roughness, 0);
        surface_.opacity = mean(values_.triple(key(shader.opacity), white));
        for (const char* const name : {"subsurface", "subsurface_weight", "scattering", "sheen", "fuzz_weight"}) {
            if (number(name, 0) > 0) surface_.left_out.push_back(std::format("the {}", name));
        }
    }

    void read_classic() {
        surface_.color = scaled(values_.triple("DiffuseColor", values_.triple("Diffuse", surface_.color)),
                                values_.number("DiffuseFactor", 1));
        emission_ = values_.number("EmissiveFactor", 1);
        surface_.emissive = scaled(values_.triple("EmissiveColor"), emission_);
        // Blender leaves out a value that is the default, but other programs' defaults say nothing.
        const double factor = values_.number("TransparencyFactor", values_.has("TransparentColor") ? 1 : 0);
        const bool is_factor_alone = is_blender_ || (!values_.has("TransparentColor") && factor < 1);
        const double transparency = is_factor_alone ? factor : factor * mean(values_.triple("TransparentColor"));
        surface_.opacity = values_.has("Opacity") ? values_.number("Opacity") : 1 - transparency;

        const double exponent = values_.number("ShininessExponent", values_.number("Shininess", 20));
        if (is_blender_) {
            surface_.roughness = blender_roughness(exponent, 100);
            surface_.metal = values_.number("ReflectionFactor");
            surface_.specular = scaled(white, 4 * values_.number("SpecularFactor", 0.25));
            surface_.double_sided = true;
            return;
        }
        if (emission_ == 0) emission_ = 1;
        if (equals_lower(material_.record["ShadingModel"].text(), "lambert")) return;
        surface_.roughness = phong_roughness(exponent);
        surface_.specular =
            phong_specular(scaled(values_.triple("SpecularColor", white), values_.number("SpecularFactor", 1)));
    }

    /// A map stays connected while it is switched off. Stingray also connects its preview's lighting.
    [[nodiscard]] bool is_unused(std::string_view property) const {
        constexpr std::string_view stingray = "Maya|TEX_";
        if (!property.starts_with(stingray)) return values_.number(std::format("{}_on", property), 1) == 0;
        property.remove_prefix(stingray.size());
        return !property.ends_with("_map") || values_.number(std::format("Maya|use_{}", property), 1) == 0;
    }

    void read_input(const fbx::Connection& input) {
        const bool is_layered = input.object->kind == "LayeredTexture";
        if ((!is_layered && input.object->kind != "Texture") || is_unused(input.property)) return;
        const std::string_view name = input.property.substr(input.property.rfind('|') + 1);
        const std::vector<const Object*> layers = is_layered ? input.object->all("Texture") : std::vector{input.object};
        if (layers.empty()) return;
        if (layers.size() > 1) surface_.left_out.push_back(std::format("the upper layers of the map in {}", name));
        const Object* const texture = find_image(layers.front());
        if (texture == nullptr) {
            surface_.left_out.push_back(std::format("the procedural map in {}", name));
            return;
        }
        SurfaceMap map{.slot_name = std::string(name), .path = std::string(file_name(*texture))};
        read_meaning(map, input.property);
        read_placement(map, texture->properties);
        if (const Object* const video = texture->first("Video"); video && !video->record["Content"].text().empty()) {
            map.content = &video->record["Content"];
        }
        surface_.maps.push_back(std::move(map));
    }

    void read_meaning(SurfaceMap& map, std::string_view property) const {
        const std::string name = ascii_lower(map.slot_name);
        map.slot = is_blender_ && name == "reflectionfactor" ? metal : find_slot(name);
        map.is_strength = map.slot == specular && (is_blender_ || name == "specularfactor");
        if (map.slot == color) map.factor = scaled(white, color_weight_);
        if (map.slot == emissive) map.factor = scaled(white, emission_);
        if (map.slot == roughness) map.inverted = name.starts_with("shininess") ? !is_blender_ : is_glossiness_;
        if (map.slot == opacity) map.inverted = name == "transparentcolor" && file_.is_from_maya();
        if (map.slot == normal || map.slot == bump) {
            const std::string prefix(property.substr(0, property.size() - name.size()));
            const double strength = values_.number(prefix.empty() ? "BumpFactor" : prefix + "bump_map_amt", 1);
            // 3ds Max starts its amount at 0.3, which a Normal Bump node ignores.
            if (is_blender_ || prefix == "3dsMax|main|") map.factor = scaled(white, strength);
        }
    }

    void read_placement(SurfaceMap& map, const Properties& texture) const {
        const Color scale = texture.triple("Scaling", white);
        const Color offset = texture.triple("Translation");
        const double angle = texture.triple("Rotation")[2];
        map.uv_set = texture.text("UVSet");
        map.scale = {scale[0], scale[1]};
        map.offset = {offset[0], offset[1]};
        map.rotation = angle * std::numbers::pi / 180;
        if (is_blender_) {
            // It writes the inverses of its Mapping node's scale and rotation, the latter in radians.
            for (double& factor : map.scale) factor = factor != 0 ? 1 / factor : 1;
            map.rotation = -angle;
        }
        map.clamped = {texture.number("WrapModeU") == 1, texture.number("WrapModeV") == 1};
        if (!values_.has("Maya|uv_scale")) return;
        for (std::size_t axis = 0; axis < 2; ++axis) {
            map.scale[axis] *= values_.triple("Maya|uv_scale")[axis];
            map.offset[axis] += values_.triple("Maya|uv_offset")[axis];
        }
    }

    const fbx::File& file_;
    const Object& material_;
    const Properties& values_;
    bool is_blender_;
    bool is_glossiness_ = false;
    double color_weight_ = 1;
    double emission_ = 1;
    Surface surface_;
};

}  // namespace

Surface read_fbx_surface(const fbx::File& file, const Object& material) { return SurfaceReader(file, material).run(); }

}  // namespace tw
