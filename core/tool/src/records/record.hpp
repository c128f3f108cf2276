#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/tool/item.hpp>

#include "disk/disk.hpp"

namespace tw {

/// What the items of one batch have in common.
struct Setup {
    std::string tool;
    int version = 0;
    std::string source;  ///< The input folder, relative to OUT so that a project can move.
    std::vector<std::pair<std::string, Value>> settings;
};

struct InputRecord {
    std::string name;  ///< Relative to the input folder, or in full for a file that is no part of the project.
    Fingerprint content;
};

struct OutputRecord {
    std::string name;
    Fingerprint content;
    /// Our own file that this one replaces. A record is saved first, so after a crash either may be there.
    Digest previous;

    [[nodiscard]] bool knows(const Digest& digest) const { return digest == content.digest || digest == previous; }
};

/// How an item was last built.
struct Record {
    std::string key;  ///< From `record_key`.
    std::uint64_t setup = 0;
    bool is_settled = true;  ///< False if the outputs may not match the inputs, so that it is never fresh.
    std::vector<InputRecord> inputs;
    std::vector<InputRecord> dependencies;
    std::vector<OutputRecord> outputs;
    std::string message;
    std::vector<std::pair<std::string, Value>> details;
    std::vector<Finding> findings;
};

/// A record's key is stored beside these bytes, not in them.
[[nodiscard]] std::string encode(const Record& record);
[[nodiscard]] std::string encode(const Setup& setup);

/// These give nothing for damaged bytes.
[[nodiscard]] std::optional<Record> decode_record(std::string_view key, std::string_view bytes);
[[nodiscard]] std::optional<Setup> decode_setup(std::string_view bytes);

}  // namespace tw
