#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <tickwork/tool/request.hpp>

#include "scan/glob.hpp"

namespace tw {

/// Whether the name, or a folder above it, is in the set.
[[nodiscard]] bool is_within_any(Name name, const std::set<Name>& folders);

/// Whether a glob spells out an extension, given in lower case with its dot. `*.{png,uid}` does for ".uid", and
/// `fluid*` and `uid/*` don't.
[[nodiscard]] bool names_extension(const Glob& glob, std::string_view extension);

/// The files that a request's tool, globs and `only` take. Names are from IN.
class Selection {
public:
    /// What a scan has met, for the notes of its batch.
    struct Tally {
        std::set<const Glob*> matched;
        std::map<std::string, std::size_t> passed_over;  ///< Files that only their type keeps out, by extension.
    };

    /// It uses the disk.
    explicit Selection(const BatchRequest& request);

    [[nodiscard]] bool takes(const Name& file, Tally* tally = nullptr) const;
    /// Whether it may take anything in that folder.
    [[nodiscard]] bool enters(const Name& folder, Tally* tally = nullptr) const;

    /// Says which files were passed over, and which globs matched nothing.
    [[nodiscard]] std::vector<BatchNote> notes(const Tally& tally) const;

private:
    /// Whether `only`, the tool or a glob names it or its extension.
    [[nodiscard]] bool asks_for_side_file(const Name& file) const;

    ToolRef tool_;
    std::vector<Glob> include_;
    std::vector<Glob> exclude_;
    Name input_;
    std::set<Name> only_;
    std::set<Name> above_only_;
};

}  // namespace tw
