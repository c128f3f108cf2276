#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "records/database.hpp"
#include "records/record.hpp"

namespace tw {

/// A setup, ready to be saved with the records that name it.
struct StoredSetup : Setup {
    StoredSetup() = default;
    explicit StoredSetup(Setup setup) : Setup(std::move(setup)), bytes(encode(*this)), id(hash_of(bytes)) {}

    std::string bytes;
    std::uint64_t id = 0;
};

/// An output folder's records. Reads give them as they were at the last `load`. Any worker may call any other member.
class Records {
public:
    explicit Records(std::filesystem::path file) : file_(std::move(file)) {}
    ~Records();

    /// Damaged records, or those of a later format, count as none. It does nothing if they are as it last read them.
    void load(Work& work);
    /// As `load`, from a copy, for a folder that another run may be writing in. Returns false if they can't be read.
    bool load_copy(Work& work);
    /// Until this is called nothing is written, and `change` does nothing.
    void open_for_writing();
    /// Removes the file.
    void discard();

    /// Null if it was lost.
    [[nodiscard]] const Setup* setup(std::uint64_t id) const;
    [[nodiscard]] std::optional<Record> find(const Name& key) const;
    /// As `find`, for the key in `record`, whose memory it reuses. `row` is where to look first, and becomes the row
    /// after.
    [[nodiscard]] bool find(Record& record, std::size_t& row) const;
    /// These two also see what was saved since the last `load`.
    [[nodiscard]] std::optional<Record> find_now(const Name& key);
    [[nodiscard]] bool has_output_now(const Name& output);
    /// Visits each record that has this among its outputs.
    using WriterVisitor = std::function<void(const Record&, const OutputRecord&)>;
    void visit_writers(const Name& output, const WriterVisitor& visitor);
    void visit(const std::function<void(Record)>& visitor) const;
    /// Visits those that are abandoned, and those with any other key than these.
    void visit_unused(std::vector<std::string_view> keys, const std::function<void(Record)>& visitor) const;

    /// All of it takes effect, or none. `setups` has any that the saved records are the first to name.
    void change(std::span<const Record> saved, std::span<const Name> erased = {},
                std::span<const StoredSetup* const> setups = {});

private:
    struct Row {
        std::string_view key;
        std::string_view bytes;
    };

    /// The number of rows, if none has this key.
    [[nodiscard]] std::size_t row_of(std::string_view key) const;
    void read_copy(Work& work);
    void read(Database& database, Work& work);
    std::string_view keep(std::string_view bytes);
    [[nodiscard]] bool can_write() const;
    void take_over();

    std::filesystem::path file_;
    std::deque<std::string> pages_;  ///< What the rows point into.
    std::vector<Row> rows_;          ///< By key.
    std::map<std::uint64_t, Setup> setups_;

    std::mutex index_mutex_;
    /// The outputs that aren't their record's key, each with its record and its place there.
    std::optional<std::unordered_multimap<std::string, std::pair<std::shared_ptr<const Record>, std::size_t>>>
        side_outputs_;

    std::mutex mutex_;
    std::optional<Database> database_;
    std::set<std::uint64_t> saved_setups_;
    std::set<Name> saved_side_outputs_;
    bool is_loaded_ = false;
    bool is_sound_ = false;  ///< The file exists, and could be read.
    bool is_of_format_1_ = false;
    bool is_writing_ = false;
};

}  // namespace tw
