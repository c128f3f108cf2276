#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/tool/batch.hpp>

#include "background.hpp"
#include "listing.hpp"

namespace tw::ui::browser {

/// The folder on show: its rows, as filtered and sorted, and the selection among them. It follows the disk.
/// Workers do all that compares names, and the rows stay as they were until they have finished.
class OpenFolder {
public:
    OpenFolder(Runner& runner, const Previews& previews);

    /// Clears the filter, and selects the entry named `select` once it is listed. An empty path shows nothing.
    void open(fs::path folder, std::string select = {});
    void refresh();
    /// Lists the folder anew, and then selects the entry of this name, if the filter leaves it.
    void refresh_and_select(std::string name);
    void set_filter(std::string filter);
    void set_order(Order order);

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] const std::string& filter() const { return filter_; }
    [[nodiscard]] Order order() const { return order_; }
    [[nodiscard]] bool is_listed() const { return is_listed_; }
    [[nodiscard]] bool is_in_output() const { return rows_->listing->is_in_output; }
    /// Why the folder could not be read, or empty.
    [[nodiscard]] const std::string& error() const { return error_; }

    [[nodiscard]] std::size_t size() const { return rows_->entries.size(); }
    [[nodiscard]] std::size_t unfiltered_size() const { return rows_->listing->entries.size(); }
    [[nodiscard]] const Entry& at(std::size_t row) const { return rows_->listing->entries[rows_->entries[row]]; }
    [[nodiscard]] const std::string& extension_of(const Entry& entry) const;

    /// Has the headers of the rows in view read. Call it in each frame.
    void measure_rows(std::size_t first, std::size_t end);
    /// All zeros for what is no texture, or hasn't been read yet.
    [[nodiscard]] TextureMeasure measure_at(std::size_t row) const;
    /// How far it is, while the order waits for every file's header.
    [[nodiscard]] std::optional<std::size_t> percent_measured() const;

    /// The row that the keyboard is on.
    [[nodiscard]] std::optional<std::size_t> cursor() const;
    /// The file under the cursor if it is selected, else empty.
    [[nodiscard]] fs::path current_file() const;
    [[nodiscard]] bool is_selected(std::size_t row) const { return selected_[rows_->entries[row]] != 0; }
    [[nodiscard]] std::size_t selected_count() const { return selected_count_; }

    /// What moving the cursor does to the selection.
    enum class Pick { only, toggle, range, add_range, keep };
    void pick(std::size_t row, Pick pick);
    void select_all(bool selected);

    /// The row to bring into view, once after the folder, the filter or the order has changed.
    [[nodiscard]] std::optional<std::size_t> take_row_to_show() { return std::exchange(row_to_show_, std::nullopt); }

    /// A file name of each type in the selection or, with nothing selected, in the folder. Nothing if there is a folder
    /// among them, which may hold any type.
    [[nodiscard]] std::optional<std::vector<std::string>> types_in_selection() const;
    /// In full, in the order of the rows.
    [[nodiscard]] std::vector<Name> selected_names() const { return names_of_rows(true); }
    /// As `selected_names`. With nothing selected it is the folder, or all that the filter leaves of it.
    [[nodiscard]] std::vector<Name> names_for_menu() const;
    /// The tool on the selected files that it takes. With nothing selected, it is on all that the filter leaves.
    [[nodiscard]] Task<BatchRequest> request_for(const Tool& tool) const;

private:
    struct Rows {
        std::shared_ptr<const Listing> listing = std::make_shared<Listing>();
        std::vector<std::uint32_t> entries;  ///< By row.
        std::vector<std::uint32_t> row_of;   ///< By entry; `no_entry` if it is filtered out.
        std::vector<std::uint32_t> carried;  ///< For each entry of the rows before, its index here.
    };

    Task<> list(Duration pause);
    void start_arranging();
    Task<> arrange_in_full();
    Task<> rearrange();
    Task<> measure_all();
    void show(std::shared_ptr<const Rows> rows);
    void hear(const std::vector<Change>& changes);
    void count_selected();
    [[nodiscard]] std::vector<Name> names_of_rows(bool only_selected) const;

    Previews::Classifier classify_;
    Previews::Measurer measure_;
    fs::path path_;
    std::string filter_;
    Order order_;
    std::string error_;
    bool is_listed_ = false;
    bool is_stale_ = false;
    Duration listing_time_{};
    std::shared_ptr<const Listing> listing_;  ///< The latest, which `rows_` may not have caught up with.
    std::shared_ptr<const Rows> rows_ = std::make_shared<Rows>();

    std::vector<std::uint8_t> selected_;  ///< By entry, as are the cursor and the anchor.
    std::size_t selected_count_ = 0;
    std::uint32_t cursor_ = no_entry;
    std::uint32_t anchor_ = no_entry;
    std::string name_to_select_;
    bool scroll_when_shown_ = false;
    std::optional<std::size_t> row_to_show_;

    Follower follower_;
    JobSlot listing_job_;
    JobSlot arranging_job_;
    JobSlot measuring_job_;
};

}  // namespace tw::ui::browser
