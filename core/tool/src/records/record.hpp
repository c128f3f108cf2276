#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/item.hpp>

namespace tw {

/// All that an item's key holds besides its files, and where it came from. Many items share one.
struct Setup {
    std::string tool;
    int version = 0;
    std::string source;  ///< The input folder, relative to OUT so that a project can move.
    std::vector<std::pair<std::string, Value>> settings;
    std::string code;  ///< The tool's libraries, or a digest of its program. Format 1 has none.

    /// Whether both are runs of one tool on one input folder.
    [[nodiscard]] bool has_origin_of(const Setup& other) const { return tool == other.tool && source == other.source; }
};

struct InputRecord {
    Name name;  ///< From the input folder. A dependency's is as `Dependencies` makes it.
    Fingerprint content;
};

struct OutputRecord {
    Name name;
    Fingerprint content;
    /// Our own file that this one replaces. A record is saved first, so after a crash either may be there.
    Digest previous;

    [[nodiscard]] bool knows(const Digest& digest) const { return digest == content.digest || digest == previous; }
};

enum class RecordState : std::uint8_t {
    unsettled,  ///< The outputs may not match the inputs, so it is never fresh.
    settled,
    abandoned,  ///< Its item no longer makes these outputs.
};

/// How an item was last built.
struct Record {
    Name key;  ///< Its item's first planned output, or else a text that starts with a slash, as no output does.
    std::uint64_t setup = 0;
    RecordState state = RecordState::settled;
    std::vector<InputRecord> inputs;
    std::vector<InputRecord> dependencies;
    std::vector<OutputRecord> outputs;
    std::string message;
    std::vector<std::pair<std::string, Value>> details;
    std::vector<Finding> findings;
    /// The recipes that make its outputs, relative to OUT. Format 1 doesn't say.
    std::optional<std::vector<std::string>> recipes;

    /// It stands for no item, and lists files that one has stopped writing.
    [[nodiscard]] bool is_left_behind() const { return key.text().starts_with(left_behind_mark); }
    static constexpr std::string_view left_behind_mark = "//";
};

/// A record's key is stored beside these bytes, not in them.
[[nodiscard]] std::string encode(const Record& record);
[[nodiscard]] std::string encode(const Setup& setup);

/// Reads just that field, and checks nothing.
[[nodiscard]] bool looks_abandoned(std::string_view bytes);

/// These give nothing for damaged bytes.
[[nodiscard]] std::optional<Record> decode_record(std::string_view key, std::string_view bytes);
[[nodiscard]] std::optional<Setup> decode_setup(std::string_view bytes);
/// Reuses the memory of `record`, and leaves its key. Returns false for damaged bytes.
[[nodiscard]] bool decode_into(Record& record, std::string_view bytes);

}  // namespace tw
