#include <tickwork/assets/role.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <optional>

#include "image/role_name.hpp"
#include "image/role_pixels.hpp"

namespace tw {
namespace {

/// Weighs a file's siblings, name and pixels.
class OwnEvidence {
public:
    OwnEvidence(const RoleName& name, const PixelSurvey& pixels, Siblings siblings)
        : name_(name), pixels_(pixels), siblings_(siblings) {}

    [[nodiscard]] RoleChoice choose() const {
        if (pixels_.is_signed_data && name_.meaning != Meaning::color) {
            return {Role::data, "many of its values are out of the range of colours"};
        }
        if (pixels_.is_bright && name_.has_height_word && pixels_.has_unused_channel()) {
            return agreed(Role::data, "a channel is unused");
        }
        if (pixels_.is_bright && !names_data_plainly()) return {Role::color, "it is brighter than white, as light is"};
        switch (name_.meaning) {
            case Meaning::color:
            case Meaning::maybe_color:
                if (pixels_.is_surely_normals()) return disputed(Role::color, "the pixels are like a normal map's");
                return agreed(Role::color, "");
            case Meaning::normal:
            case Meaning::maybe_normal:
                return by_normal_word();
            case Meaning::packed:
            case Meaning::map:
                return by_data_word();
            case Meaning::maybe_map:
                return by_everyday_word();
            case Meaning::arm:
                return by_arm();
            case Meaning::mask:
            case Meaning::letter:
                return by_set_alone();
            default:
                return by_pixels();
        }
    }

private:
    static constexpr std::string_view in_a_set = "other maps of its set lie beside it";
    static constexpr std::string_view like_normals = "the pixels are a normal map's";

    [[nodiscard]] RoleChoice agreed(Role role, std::string_view finding) const {
        return {role, std::format("the name has \"{}\"{}{}", name_.word, finding.empty() ? "" : " and ", finding)};
    }
    [[nodiscard]] RoleChoice disputed(Role role, std::string_view finding) const {
        return {role, std::format("the name has \"{}\", but {}", name_.word, finding), true};
    }
    [[nodiscard]] bool is_in_a_set() const { return siblings_ == Siblings::maps; }

    /// A sky may be named for a place with metal in it, but not end as a displacement map does.
    [[nodiscard]] bool names_data_plainly() const {
        using enum Meaning;
        const bool is_technical = name_.meaning == normal || name_.meaning == packed || name_.meaning == map;
        return name_.is_last && (is_technical || name_.has_normal_word || name_.word.starts_with("disp"));
    }

    /// A button may be any plain colour.
    [[nodiscard]] bool is_surely_normals() const {
        return pixels_.is_surely_normals() && !(name_.has_widget_word && pixels_.is_one_color());
    }

    [[nodiscard]] RoleChoice by_pixels() const {
        if (is_surely_normals()) return {Role::normal, std::string(like_normals)};
        return {Role::color, "nothing suggests another role"};
    }

    [[nodiscard]] RoleChoice by_normal_word() const {
        if (siblings_ == Siblings::states) return disputed(Role::color, "other states of a button lie beside it");
        const bool is_meant = is_in_a_set() || (name_.meaning == Meaning::normal && !name_.has_widget_word);
        // This comes first, since (0, 0, -1) is a unit vector too.
        if (pixels_.is_two_channel_normals() && (is_meant || (!name_.has_widget_word && !pixels_.is_one_color()))) {
            RoleChoice choice = disputed(Role::data, "blue is empty, so only x and y are stored");
            choice.is_xy_normals = true;
            return choice;
        }
        if (name_.has_widget_word ? is_surely_normals() : pixels_.is_likely_normals()) {
            return agreed(Role::normal, like_normals);
        }
        if (is_meant && pixels_.may_be_normals()) return agreed(Role::normal, is_in_a_set() ? in_a_set : like_normals);
        return disputed(is_meant && name_.is_last ? Role::data : Role::color, "the pixels are not a normal map's");
    }

    /// Such a map is named for what its alpha holds, or by a program that calls every normal map a bump map.
    [[nodiscard]] bool is_normals_after_all() const {
        if (name_.has_normal_word || name_.word.starts_with("bump")) return pixels_.is_likely_normals();
        return name_.has_height_word && pixels_.is_surely_normals();
    }

    [[nodiscard]] RoleChoice by_data_word() const {
        if (is_normals_after_all()) return disputed(Role::normal, like_normals);
        if (name_.has_widget_word && pixels_.is_cut_out()) return disputed(Role::color, "it is cut out, as an icon is");
        if (pixels_.is_grey()) return agreed(Role::data, "the pixels are grey");
        if (pixels_.has_unused_channel()) return agreed(Role::data, "a channel is unused");
        if (name_.is_last || name_.meaning == Meaning::packed) return agreed(Role::data, "");
        if (pixels_.is_occlusion_roughness_metal()) return agreed(Role::data, "the pixels are a packed map's");
        return is_surely_normals() ? by_pixels() : disputed(Role::color, "the pixels are a picture's");
    }

    [[nodiscard]] RoleChoice by_everyday_word() const {
        if (is_normals_after_all() || is_surely_normals()) {
            return name_.is_last && name_.word != "bump" ? disputed(Role::normal, like_normals)
                                                         : RoleChoice{Role::normal, std::string(like_normals)};
        }
        const bool is_picture = pixels_.is_cut_out() && !is_in_a_set();
        // Such a map holds directions, so it is never grey.
        if (name_.word.starts_with("aniso") && !pixels_.is_grey() && !is_picture) return agreed(Role::data, "");
        if (pixels_.has_unused_channel() && !is_picture && (name_.is_last || !pixels_.is_one_color())) {
            return agreed(Role::data, "a channel is unused");
        }
        if (!name_.is_last) {
            if (is_in_a_set() && pixels_.is_grey() && !pixels_.is_cut_out()) return agreed(Role::data, in_a_set);
            const bool is_height = name_.has_height_word && pixels_.is_grey() && !is_picture;
            return is_height ? agreed(Role::data, "the pixels are grey") : by_pixels();
        }
        if (is_picture) return disputed(Role::color, "it is cut out, as a sprite is");
        if (pixels_.is_grey()) return agreed(Role::data, "the pixels are grey");
        return is_in_a_set() ? agreed(Role::data, in_a_set) : disputed(Role::color, "the pixels are not grey");
    }

    [[nodiscard]] RoleChoice by_arm() const {
        if (siblings_ == Siblings::limbs) return agreed(Role::color, "other parts of a body lie beside it");
        if (pixels_.is_cut_out()) return disputed(Role::color, "it is cut out, as a sprite is");
        if (is_in_a_set()) return agreed(Role::data, in_a_set);
        if (pixels_.is_occlusion_roughness_metal()) return agreed(Role::data, "the pixels are a packed map's");
        return disputed(Role::color, "the pixels are not occlusion, roughness and metal");
    }

    [[nodiscard]] RoleChoice by_set_alone() const {
        const bool is_mask = name_.meaning == Meaning::mask;
        if (is_in_a_set() && (is_mask || pixels_.is_grey())) return agreed(Role::data, in_a_set);
        if (!is_mask || is_surely_normals()) return by_pixels();
        return disputed(Role::color, "no other map of its set lies beside it");
    }

    const RoleName& name_;
    const PixelSurvey& pixels_;
    Siblings siblings_;
};

std::string describe(const RoleEvidence::Use& use) {
    constexpr std::array kinds{"colour",           "see-through colour", "opaque colour", "a normal map",
                               "a bump map",       "a height map",       "data",          "opacity",
                               "specular strength"};
    const char* const kind = kinds.at(static_cast<std::size_t>(use.kind));
    if (use.is_passed_on()) return std::format("the file that it was made from was taken as {}", kind);
    return std::format("{} uses it as {}", use.material, kind);
}

RoleChoice by_use(const RoleEvidence::Use& use, const PixelSurvey& pixels) {
    const std::string reason = describe(use);
    if ((use.kind == MapKind::normal || use.kind == MapKind::bump) && pixels.is_two_channel_normals()) {
        return {Role::data, reason + ", but blue is empty", true, true};
    }
    switch (use.kind) {
        case MapKind::color:
        case MapKind::clear_color:
        case MapKind::solid_color:
            return {Role::color, reason};
        case MapKind::normal:
            if (pixels.may_be_normals()) return {Role::normal, reason};
            if (pixels.is_grey()) return {Role::data, reason + ", but the pixels are grey, as heights are", true};
            return {Role::normal, reason + ", though the pixels are not like one", true};
        case MapKind::bump:
            return {pixels.may_be_normals() ? Role::normal : Role::data, reason};
        case MapKind::opacity:
            return {pixels.is_cut_out() && !pixels.is_grey() ? Role::color : Role::data, reason};
        default:
            return {Role::data, reason};
    }
}

const RoleEvidence::Use* find_use(const RoleEvidence& evidence, MapKind kind) {
    const auto found = std::ranges::find(evidence.uses, kind, &RoleEvidence::Use::kind);
    return found != evidence.uses.end() ? &*found : nullptr;
}

const RoleEvidence::Use* find_use_of_opacity(const RoleEvidence& evidence) {
    const RoleEvidence::Use* const clear = find_use(evidence, MapKind::clear_color);
    return clear != nullptr ? clear : find_use(evidence, MapKind::opacity);
}

RoleChoice by_materials(const RoleEvidence& evidence, const PixelSurvey& pixels, const RoleChoice& own) {
    // Colour often serves as a bump or a gloss map too, so it comes first, unless the file is plainly normals.
    const auto gives_normals = [&](const auto& use) { return by_use(use, pixels).role == Role::normal; };
    auto chosen = own.role == Role::normal ? std::ranges::find_if(evidence.uses, gives_normals) : evidence.uses.end();
    if (chosen == evidence.uses.end()) chosen = evidence.uses.begin();

    RoleChoice choice = by_use(*chosen, pixels);
    for (const RoleEvidence::Use& use : evidence.uses) {
        if (use.kind == MapKind::opacity || use.kind == MapKind::strength) continue;
        if (by_use(use, pixels).role == choice.role) continue;
        return {choice.role, std::format("{}, though {}", describe(*chosen), describe(use)), true,
                choice.is_xy_normals};
    }
    if (!choice.is_disputed && own.role != choice.role && own.role != Role::color) {
        return {choice.role, std::format("{}, though {}", choice.reason, own.reason), true};
    }
    return choice;
}

}  // namespace

RoleChoice detect_role(const std::filesystem::path& name, const Image& image, const RoleEvidence& evidence) {
    const RoleName words = read_role_name(name.filename().string());
    const PixelSurvey pixels = survey_pixels(image);
    RoleChoice choice = OwnEvidence(words, pixels, evidence.siblings).choose();
    if (evidence.uses.empty() || (evidence.uses.front().kind == MapKind::strength && !pixels.is_grey())) {
        if (evidence.is_cut_short) choice.reason += "; the folders around it are too large to search for materials";
        if (!evidence.unreadable.empty()) {
            choice.reason += std::format("; {} may use it, but can't be read", evidence.unreadable);
            choice.is_disputed = true;
        }
        return choice;
    }
    choice = by_materials(evidence, pixels, choice);
    const RoleEvidence::Use* const clear = find_use_of_opacity(evidence);
    const RoleEvidence::Use* const solid = find_use(evidence, MapKind::solid_color);
    if (clear != nullptr && solid != nullptr && choice.role == Role::color && image.has_alpha()) {
        const std::string conflict =
            std::format("its alpha is opacity, as {}, though {}", describe(*clear), describe(*solid));
        return {Role::color, choice.is_disputed ? std::format("{}; {}", choice.reason, conflict) : conflict, true};
    }
    const bool is_named_normal = words.has_normal_word && words.is_last && words.as_sibling() != Siblings::states;
    const bool is_named_otherwise =
        words.meaning == Meaning::color ? choice.role != Role::color : is_named_normal && choice.role == Role::color;
    if (!is_named_otherwise || choice.is_disputed) return choice;
    return {choice.role, std::format("{}, though the name has \"{}\"", choice.reason, words.word), true};
}

bool is_solid(const RoleEvidence& evidence) {
    return find_use(evidence, MapKind::solid_color) != nullptr && find_use_of_opacity(evidence) == nullptr;
}

bool names_color_or_normals(std::string_view name) {
    using enum Meaning;
    return std::ranges::count(std::array{color, maybe_color, normal, maybe_normal}, read_role_name(name).meaning) > 0;
}

bool may_be_height(const std::filesystem::path& name, const RoleEvidence& evidence) {
    const RoleName words = read_role_name(name.filename().string());
    const auto holds_heights = [](const RoleEvidence::Use& use) {
        return use.kind == MapKind::height || use.kind == MapKind::bump || use.kind == MapKind::normal;
    };
    if (words.has_height_word || std::ranges::any_of(evidence.uses, holds_heights)) return true;
    using enum Meaning;
    const bool names_a_map =
        std::ranges::count(std::array{packed, map, maybe_map, arm, mask, letter}, words.meaning) > 0;
    return evidence.uses.empty() && !(words.is_last && names_a_map);
}

}  // namespace tw
