#pragma once

// A folder's contents as plain data. Every function here is for a worker.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/ui/previews.hpp>

namespace tw::ui::browser {

namespace fs = std::filesystem;

/// Tells one version of a file from another.
struct Stamp {
    std::uint64_t size = 0;
    std::int64_t modified = 0;  ///< In nanoseconds.
    std::int64_t changed = 0;   ///< Moves also when a file is replaced by an older one.

    bool operator==(const Stamp&) const = default;
};

struct LocalTime {
    std::int16_t year = 0;
    std::int8_t month = 0;
    std::int8_t day = 0;
    std::int8_t hour = 0;
    std::int8_t minute = 0;
};

struct Entry {
    std::string name;
    std::string folded;  ///< The name without letter case.
    Stamp stamp;
    LocalTime modified;
    AssetKind kind = AssetKind::other;
    std::uint32_t extension = 0;  ///< An index into the listing's `extensions`.

    [[nodiscard]] bool is_folder() const { return kind == AssetKind::folder; }
};

struct Listing {
    /// In the order of `comes_before`.
    std::vector<Entry> entries;
    /// In lower case, with the dot. The first is empty.
    std::vector<std::string> extensions = {""};
};

/// The files and folders that a batch would see, unsorted, with only `name`, the times and a folder's `kind` set.
/// Throws `FileError`.
[[nodiscard]] std::vector<Entry> read_entries(const fs::path& folder, const Work& work);

/// Folders first, then by name as people sort: without letter case, and with 9 before 10.
[[nodiscard]] bool comes_before(const Entry& a, const Entry& b);

/// Throws `FileError`.
[[nodiscard]] Listing list_folder(const fs::path& folder, Previews::Classifier classify, const Work& work);

/// The names of a folder's subfolders, sorted. A folder that can't be read has none.
[[nodiscard]] std::vector<std::string> list_subfolders(const fs::path& folder, const Work& work);

/// Gives each file under a folder, relative to it and in no order, until `visit` returns false.
/// It passes over what can't be read, and follows no link to a folder.
void visit_files(const fs::path& folder, const Work& work, const std::function<bool(std::string file)>& visit);

/// Words that a name must all hold, in any order and letter case.
class Filter {
public:
    explicit Filter(std::string_view text);
    [[nodiscard]] bool matches(std::string_view folded) const;

private:
    std::vector<std::string> words_;
};

enum class SortKey : std::uint8_t { name, type, size, modified };

struct Order {
    SortKey key = SortKey::name;
    bool descending = false;
};

/// The indices of the entries that pass the filter, folders first and otherwise in this order.
[[nodiscard]] std::vector<std::uint32_t> arrange(const Listing& listing, const Filter& filter, Order order);

inline constexpr std::uint32_t no_entry = ~std::uint32_t{0};

/// For each entry of `before`, the index of the one with its name in `after`, or `no_entry`.
[[nodiscard]] std::vector<std::uint32_t> match_entries(const Listing& before, const Listing& after);

}  // namespace tw::ui::browser
