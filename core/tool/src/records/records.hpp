#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "records/database.hpp"
#include "records/record.hpp"

namespace tw {

/// An output folder's records. Reads give them as they were at the start, and any worker may call any member.
class Records {
public:
    /// Damaged records, or those of another format, count as none and are removed. A dry run changes nothing.
    Records(std::filesystem::path file, const Setup& setup, bool dry_run, Work& work);
    ~Records();

    /// What the running batch's records give as their `setup`.
    [[nodiscard]] std::uint64_t current_setup() const { return current_setup_; }
    /// Null if it was lost.
    [[nodiscard]] const Setup* setup(std::uint64_t id) const;

    [[nodiscard]] std::optional<Record> find(std::string_view key) const;
    /// The records that have this among their outputs.
    [[nodiscard]] std::vector<Record> writers_of(const std::string& output);
    /// Visits those whose key is wanted.
    void visit(const std::function<bool(std::string_view key)>& wanted,
               const std::function<void(Record)>& visitor) const;

    /// Saves them all or none.
    void save(std::span<const Record> records);
    void erase(std::span<const std::string> keys);

private:
    struct Row {
        std::string_view key;
        std::string_view bytes;
    };

    void load(Work& work);
    std::string_view keep(std::string_view bytes);
    void change(const std::function<void()>& statements);
    void discard();

    std::filesystem::path file_;
    bool dry_run_;
    std::string setup_bytes_;
    std::uint64_t current_setup_;

    std::deque<std::string> pages_;  ///< What the rows point into.
    std::vector<Row> rows_;          ///< By key.
    std::map<std::uint64_t, Setup> setups_;
    std::once_flag indexed_;
    std::unordered_multimap<std::string, std::string>
        keys_by_output_;  ///< Only outputs that aren't their record's key.

    std::mutex mutex_;
    std::optional<Database> database_;
    bool is_setup_saved_ = false;
    bool is_damaged_ = false;
};

}  // namespace tw
