#pragma once

// A folder's contents as plain data. Every function here is for a worker.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/made_files.hpp>
#include <tickwork/ui/previews.hpp>

#include "texture_sizes.hpp"

namespace tw::ui::browser {

namespace fs = std::filesystem;

struct Entry {
    std::string name;
    std::string folded;  ///< The name without letter case.
    Stamp stamp;
    LocalTime modified;
    AssetKind kind = AssetKind::other;
    std::uint32_t extension = 0;  ///< An index into the listing's `extensions`.
    bool is_output = false;       ///< It is a folder that a tool writes to.

    [[nodiscard]] bool is_folder() const { return kind == AssetKind::folder; }
};

struct Listing {
    /// In the order of `comes_before`.
    std::vector<Entry> entries;
    /// In lower case, with the dot. The first is empty.
    std::vector<std::string> extensions = {""};
    bool is_in_output = false;  ///< The folder is one that a tool writes to, or lies in one.
    /// Workers fill these in later, as they are needed.
    std::shared_ptr<TextureSizes> sizes = std::make_shared<TextureSizes>();
};

/// Folders first, then by name as people sort: without letter case, and with 9 before 10.
[[nodiscard]] bool comes_before(const Entry& a, const Entry& b);

/// The files and folders that a batch would see. Throws `FileError`.
[[nodiscard]] Listing read_listing(const fs::path& folder, Previews::Classifier classify, const Work& work);

/// Whether a tool has had this folder as its output.
[[nodiscard]] bool is_output_folder(const fs::path& folder, MadeFiles& made);

/// The names of a folder's subfolders, sorted. `files` gets those of its files. Throws `FileError`.
[[nodiscard]] std::vector<std::string> list_subfolders(const fs::path& folder, const Work& work,
                                                       std::vector<std::string>* files = nullptr);

/// Words that a name must all hold, in any order and letter case.
class Filter {
public:
    explicit Filter(std::string_view text);
    [[nodiscard]] bool matches(std::string_view folded) const;

private:
    std::vector<std::string> words_;
};

enum class SortKey : std::uint8_t { name, type, size, pixels, gpu, modified };

[[nodiscard]] inline bool needs_headers(SortKey key) { return key == SortKey::pixels || key == SortKey::gpu; }

struct Order {
    SortKey key = SortKey::name;
    bool descending = false;
};

/// The indices of the entries that pass the filter, folders first and otherwise in this order.
/// By pixels or GPU memory, files that have none, or whose headers are still unread, come last.
[[nodiscard]] std::vector<std::uint32_t> arrange(const Listing& listing, const Filter& filter, Order order);

inline constexpr std::uint32_t no_entry = ~std::uint32_t{0};

/// For each entry of `before`, the index of the one with its name in `after`, or `no_entry`.
[[nodiscard]] std::vector<std::uint32_t> match_entries(const Listing& before, const Listing& after);

/// Gives `after` the sizes of the files that are still as they were in `before`.
void carry_sizes(const Listing& before, const Listing& after);
/// Reads a file's header into the listing's `sizes`, unless it is there.
void measure_entry(const fs::path& folder, const Listing& listing, std::size_t entry, Previews::Measurer measure,
                   Work& work);

}  // namespace tw::ui::browser
