#include "role_survey.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <span>
#include <utility>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/made_files.hpp>

namespace tw {
namespace {

using Detail = std::pair<std::string, Value>;

struct PassedOn {
    std::string_view detail;
    std::string_view value;
    MapKind kind;
};

/// The first that an item's details hold counts.
constexpr auto passed_on = std::to_array<PassedOn>({
    {"role_variant", "solid", MapKind::solid_color},
    {"role_variant", "xy", MapKind::normal},
    {"role_variant", "height", MapKind::height},
    {"role", "color", MapKind::color},
    {"role", "data", MapKind::data},
    {"role", "normal", MapKind::normal},
});

std::optional<MapKind> kind_in(std::span<const Detail> details) {
    for (const PassedOn& row : passed_on) {
        for (const auto& [name, value] : details) {
            const auto* const text = std::get_if<std::string>(&value);
            if (name == row.detail && text != nullptr && *text == row.value) return row.kind;
        }
    }
    return std::nullopt;
}

/// What the role alone doesn't say, where that matters to these pixels. Mostly it is empty.
std::string variant_of(const Texture& texture) {
    const bool is_solid = !texture.alpha_is_opacity && !texture.is_premultiplied && texture.image.has_alpha();
    if (texture.role == Role::color) return is_solid ? "solid" : "";
    if (texture.role == Role::data && texture.has_normal_y) return "xy";
    return texture.may_be_height && texture.image.sample_type() != ImageSample::uint8 ? "height" : "";
}

SurveyReach reach_of_evidence(std::string_view leaf) {
    if (is_evidence_far_off(leaf)) return SurveyReach::all;
    if (is_evidence_for_siblings(leaf)) return SurveyReach::its_folder;
    return is_evidence_for_namesakes(leaf) ? SurveyReach::namesakes : SurveyReach::none;
}

}  // namespace

RoleSurvey::RoleSurvey(const SurveyContext& context, RoleCache cache)
    : context_(context), search_(context.input_folder, std::move(cache), *this) {}

RoleEvidence RoleSurvey::evidence(const Item& item, const std::filesystem::path& input, Work& work) {
    return evidence(name_of(input.lexically_relative(item.input_folder())), work);
}

std::uint64_t RoleSurvey::signature(const Name& input, std::uint64_t last, Work& work) {
    return search_.signature(input, last, work);
}

Digest RoleSurvey::digest(const Name& input, Work& work) {
    const RoleEvidence found = evidence(input, work);
    std::string text = std::format("{} {}{}", static_cast<int>(found.siblings), found.is_cut_short, found.unreadable);
    for (const auto& [kind, material] : found.uses) text += std::format("/{} {}", static_cast<int>(kind), material);
    return digest_of(to_bytes(text));
}

Name RoleSurvey::output_folder_of(const Name& folder) { return context_.made_files->output_folder_of(folder); }

bool RoleSurvey::is_made(const Name& file, Work& work) { return context_.made_files->is_made(file, work); }

std::optional<MapKind> RoleSurvey::kind_passed_on(const Name& file, bool if_unedited, Work& work) {
    const std::optional<MadeFiles::Origin> origin = context_.made_files->origin_of(file, work);
    if (!origin) return std::nullopt;
    const std::optional<MapKind> kind = kind_in(origin->details);
    if (!kind || !if_unedited || status_of(file).stamp.lasting() == origin->content.stamp) return kind;
    const Digest now = Folder(path_of(file.parent())).content(Name(file.leaf()), {}, work).digest;
    return now == origin->content.digest ? kind : std::nullopt;
}

void RoleSurvey::on_folder(const Name& folder) {
    if (context_.on_folder) context_.on_folder(folder);
}

void RoleSurvey::on_material(const Name& file) {
    if (context_.on_link && is_link(file)) context_.on_link(file);
}

SurveyInfo role_survey() {
    return {.subject = "the evidence for its role",
            .start =
                [cache = RoleCache()](const SurveyContext& context) {
                    cache.restore(context.memo);
                    return std::make_unique<RoleSurvey>(context, cache);
                },
            .reach_of = reach_of_evidence};
}

RoleSurvey& role_survey_of(Item& item, Work& work) { return dynamic_cast<RoleSurvey&>(item.survey(work)); }

void report_role(Item& item, const Texture& texture) {
    item.detail("role", std::string(role_name(texture.role)));
    item.detail("role_reason", texture.role_reason);
    if (std::string variant = variant_of(texture); !variant.empty()) item.detail("role_variant", std::move(variant));
}

}  // namespace tw
