#pragma once

// Joins the search for a texture's role to the engine.

#include <cstdint>
#include <optional>
#include <string>

#include <tickwork/assets/role_search.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/tool/item.hpp>
#include <tickwork/tool/survey.hpp>

namespace tw {

class RoleSurvey final : public Survey, private RoleSearchHost {
public:
    RoleSurvey(const SurveyContext& context, RoleCache cache);

    [[nodiscard]] RoleEvidence evidence(const Name& input, Work& work) { return search_.evidence(input, work); }
    /// For one of the item's inputs, by its path.
    [[nodiscard]] RoleEvidence evidence(const Item& item, const std::filesystem::path& input, Work& work);

    std::uint64_t signature(const Name& input, std::uint64_t last, Work& work) override;
    Digest digest(const Name& input, Work& work) override;
    std::string memo() override { return search_.memo(); }

private:
    Name output_folder_of(const Name& folder) override;
    bool is_made(const Name& file, Work& work) override;
    std::optional<MapKind> kind_passed_on(const Name& file, bool if_unedited, Work& work) override;
    void on_folder(const Name& folder) override;
    void on_material(const Name& file) override;

    SurveyContext context_;
    RoleSearch search_;
};

/// For `ToolOf::survey`.
[[nodiscard]] SurveyInfo role_survey();
/// `Item::survey`, for a tool that declares `role_survey`.
[[nodiscard]] RoleSurvey& role_survey_of(Item& item, Work& work);

/// Puts the role in the item's details, from where it passes on to a tool that reads the item's output.
void report_role(Item& item, const Texture& texture);

}  // namespace tw
