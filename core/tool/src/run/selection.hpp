#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/batch.hpp>

namespace tw {

/// The files that a request's tool and globs take. Names are relative to IN.
///
/// A glob without a slash matches a name at any depth; one with a slash, a path from IN. `**` stands for any folders.
/// A glob that matches a folder matches all that is in it. Letter case doesn't count.
class Selection {
public:
    explicit Selection(const BatchRequest& request);

    [[nodiscard]] bool takes(std::string_view name) const;
    [[nodiscard]] bool excludes(std::string_view name) const;

private:
    using Glob = std::vector<std::string>;

    const Tool& tool_;
    std::vector<Glob> include_;
    std::vector<Glob> exclude_;
};

/// The glob that matches just this file or folder.
[[nodiscard]] std::string glob_for(std::string_view name);

}  // namespace tw
