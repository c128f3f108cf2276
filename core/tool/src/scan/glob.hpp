#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/name.hpp>

namespace tw {

/// A pattern for names under an input folder, as docs/batches.md describes them.
class Glob {
public:
    /// A name's parts without their letter case. Make it once, for any number of globs.
    using Subject = std::vector<std::u32string>;
    [[nodiscard]] static Subject subject_of(const Name& name);

    /// Throws `UsageError` if its braces stand for too many patterns.
    explicit Glob(std::string text);
    /// Lets a path start with the input's own, in full or from the working folder, as "art/tex/wip" does for art/tex.
    /// It doesn't where the input holds an "art" too, so it uses the disk. Both are full paths.
    void allow_start_above(const std::filesystem::path& input, const std::filesystem::path& working_folder);

    [[nodiscard]] const std::string& text() const { return text_; }
    /// The one file or folder that it names, or null if it has wildcards or may match at any depth.
    [[nodiscard]] const Subject* exact_name() const;
    /// A glob that matches a folder matches all that is in it.
    [[nodiscard]] bool matches(const Subject& name) const;
    [[nodiscard]] bool matches_all_in(const Subject& folder) const;
    [[nodiscard]] bool may_match_in(const Subject& folder) const;

private:
    std::string text_;
    std::vector<Subject> patterns_;  ///< One for each way to read its braces.
};

}  // namespace tw
