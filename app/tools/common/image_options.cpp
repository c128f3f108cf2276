#include "image_options.hpp"

#include <format>
#include <memory>

#include <tickwork/assets/role_search.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

class RoleSurvey final : public Survey {
public:
    RoleSurvey(RoleCache cache, std::function<void(const Name&)> on_folder)
        : search_(std::move(cache), std::move(on_folder)) {}

    RoleEvidence evidence(const Name& input, Work& work) { return search_.evidence(input, work); }
    std::uint64_t signature(const Name& input, std::uint64_t last, Work& work) override {
        return search_.signature(input, last, work);
    }

    std::string memo() override { return search_.memo(); }

    Digest digest(const Name& input, Work& work) override {
        const RoleEvidence found = evidence(input, work);
        std::string text =
            std::format("{} {}{}", static_cast<int>(found.siblings), found.is_cut_short, found.unreadable);
        for (const auto& [kind, material] : found.uses) text += std::format("/{} {}", static_cast<int>(kind), material);
        return digest_of(to_bytes(text));
    }

private:
    RoleSearch search_;
};

SurveyReach reach_of_evidence(std::string_view leaf) {
    if (is_evidence_far_off(leaf)) return SurveyReach::all;
    return is_evidence_for_siblings(leaf) ? SurveyReach::its_folder : SurveyReach::none;
}

}  // namespace

std::vector<std::string> image_tool_extensions() { return {image_extensions().begin(), image_extensions().end()}; }

std::vector<std::pair<std::string, std::optional<Role>>> role_choices() {
    return {{"auto", std::nullopt}, {"color", Role::color}, {"data", Role::data}, {"normal", Role::normal}};
}

About about_role() {
    return {.help =
                "What the values mean, which decides how they are filtered. Auto goes by the materials that use a "
                "file, its siblings, its name and its pixels."};
}

About about_max_size() {
    return {.help = "Shrinks an image until neither side is longer. Smaller ones stay as they are.",
            .units = "px",
            .min = 1,
            .max = max_image_side};
}

std::uint64_t image_memory(const ImageInfo& info) {
    constexpr std::uint64_t buffers = 1 << 20;
    return info.pixels() * 4 * info.depth / 8 * 5 / 2 + buffers;
}

SurveyInfo role_survey() {
    return {.subject = "the evidence for its role",
            .start =
                [cache = RoleCache()](std::string_view memo, std::function<void(const Name&)> on_folder) {
                    cache.restore(memo);
                    return std::make_unique<RoleSurvey>(cache, std::move(on_folder));
                },
            .reach_of = reach_of_evidence};
}

Texture read_item_texture(Item& item, std::optional<Role> role, Work& work) {
    RoleEvidence evidence;
    if (!role) evidence = dynamic_cast<RoleSurvey&>(item.survey(work)).evidence(name_of(item.input()), work);
    Texture texture = read_texture(item.input(), role, work, evidence);
    for (const std::string& note : texture.notes) item.note(note);
    item.detail("role", std::string(role_name(texture.role)));
    item.detail("role_reason", texture.role_reason);
    if (!texture.converted_from.empty()) item.note(std::format("Converted to sRGB from {}.", texture.converted_from));
    return texture;
}

}  // namespace tw
