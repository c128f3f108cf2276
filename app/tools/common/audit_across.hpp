#pragma once

#include <tickwork/tool/batch.hpp>

namespace tw {

/// The details that each item of an audit leaves for `audit_across_files`.
inline constexpr const char* hash_detail = "hash";
inline constexpr const char* gpu_detail = "gpu_bytes";
inline constexpr const char* unchecked_detail = "unchecked";

/// Finds duplicates and names that differ only in case, and adds the totals by folder and the count of files
/// that were not looked into. With `strict`, it then fails every item that has a warning.
Task<> audit_across_files(Batch& batch, bool strict);

}  // namespace tw
