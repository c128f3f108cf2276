#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/model.hpp>

namespace tw::gltf {

/// Takes spaces and quotes off both ends.
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string percent_decoded(std::string_view uri);

/// Turns the paths in one model into files, without ever opening one outside the search's folders.
class Resolver {
public:
    Resolver(const std::filesystem::path& model, ModelFormat format, const FileSearch& search);

    /// Also takes relative paths from this folder, and before the model's own.
    void add_base(const std::filesystem::path& folder);

    [[nodiscard]] ModelReference resolve_path(ModelReference::Kind kind, std::string_view written) const;
    /// As `resolve_path`, for text that should be percent-encoded and often isn't.
    [[nodiscard]] ModelReference resolve_uri(ModelReference::Kind kind, std::string_view uri) const;

private:
    [[nodiscard]] bool is_allowed(const std::filesystem::path& path) const;
    [[nodiscard]] bool try_file(const std::filesystem::path& file) const;
    [[nodiscard]] std::filesystem::path find_in_any_case(std::filesystem::path folder,
                                                         const std::filesystem::path& relative) const;
    [[nodiscard]] std::vector<std::filesystem::path> guesses(const std::filesystem::path& path, bool absolute) const;

    std::filesystem::path model_;
    ModelFormat format_;
    const FileSearch& search_;
    std::vector<std::filesystem::path> allowed_;
    std::vector<std::filesystem::path> bases_;
};

}  // namespace tw::gltf
