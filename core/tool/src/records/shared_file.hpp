#pragma once

#include <string>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/name.hpp>

namespace tw {

/// The name, less its extension, of a file that several items may share.
[[nodiscard]] inline std::string shared_stem(const Digest& content) { return content.hex().substr(0, 16); }

/// Whether an output is named for its content, as those of `Item::write_shared` are.
[[nodiscard]] inline bool is_shared_file(const Name& name, const Digest& content) {
    return name.leaf().starts_with(shared_stem(content));
}

}  // namespace tw
