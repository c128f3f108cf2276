#include "open_folder.hpp"

#include <algorithm>
#include <chrono>

#include <tickwork/tool/with_work.hpp>

namespace tw::ui::browser {
namespace {

/// `chosen` has a flag for each entry.
BatchRequest make_request(const Tool& tool, const fs::path& folder, const Listing& listing,
                          const std::vector<std::uint8_t>& chosen) {
    BatchRequest request{.tool = &tool, .input = folder};
    const auto count = static_cast<std::size_t>(std::ranges::count(chosen, 1));
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (chosen[index] == 0) continue;
        const Entry& entry = listing.entries[index];
        if (entry.is_folder() && count == 1) return {.tool = &tool, .input = folder / entry.name};
        if (count == chosen.size() && count > 1) break;
        if (entry.is_folder() || tool.takes_name(entry.name)) request.only.emplace_back(entry.name);
    }
    return request;
}

Task<BatchRequest> gather(const Tool& tool, fs::path folder, std::shared_ptr<const Listing> listing,
                          std::vector<std::uint8_t> chosen) {
    co_return co_await on_worker([&] { return make_request(tool, folder, *listing, chosen); });
}

Task<> measure_entries(fs::path folder, std::shared_ptr<const Listing> listing, std::vector<std::uint32_t> entries,
                       Previews::Measurer measure) {
    co_await with_work([&](Work& work) {
        for (const std::uint32_t entry : entries) measure_entry(folder, *listing, entry, measure, work);
    });
}

}  // namespace

OpenFolder::OpenFolder(Runner& runner, const Previews& previews)
    : classify_(previews.classifier()),
      measure_(previews.measurer()),
      follower_(runner, [this](const std::vector<Change>& changes) { hear(changes); }),
      listing_job_(runner),
      arranging_job_(runner),
      measuring_job_(runner) {}

void OpenFolder::open(fs::path folder, std::string select) {
    if (folder != path_) {
        measuring_job_.cancel();
        path_ = std::move(folder);
        rows_ = std::make_shared<Rows>();
        selected_.clear();
        selected_count_ = 0;
        cursor_ = anchor_ = no_entry;
        error_.clear();
        is_listed_ = false;
    }
    filter_.clear();
    follower_.follow(path_.empty() ? std::vector<fs::path>() : std::vector{path_});
    refresh_and_select(std::move(select));
}

void OpenFolder::refresh_and_select(std::string name) {
    arranging_job_.cancel();
    listing_job_.cancel();
    listing_.reset();
    name_to_select_ = std::move(name);
    scroll_when_shown_ = true;
    refresh();
}

void OpenFolder::refresh() {
    if (!path_.empty()) listing_job_.start("List " + path_.filename().string(), list({}));
}

void OpenFolder::hear(const std::vector<Change>& changes) {
    if (!touches(changes, path_)) return;
    is_stale_ = true;
    if (!listing_job_.is_busy()) listing_job_.start("List " + path_.filename().string(), list(4 * listing_time_));
}

// While a batch fills a large folder, the pauses hold listing it to a fifth of one worker's time.
Task<> OpenFolder::list(Duration pause) {
    const AnyJob job = co_await this_job();
    co_await follower_.ready();
    do {
        co_await delay(pause);
        is_stale_ = false;
        const TimePoint start = job.runner().now();
        try {
            auto read = [folder = path_, classify = classify_, before = rows_->listing](Work& work) {
                Listing listing = read_listing(folder, classify, work);
                carry_sizes(*before, listing);
                return listing;
            };
            Listing listing = co_await with_work(std::move(read));
            listing_ = share_large(listing_job_.workers(), std::move(listing));
            error_.clear();
        } catch (const FileError& error) {
            listing_ = std::make_shared<Listing>();
            error_ = error.cause();
        }
        listing_time_ = job.runner().now() - start;
        pause = 4 * listing_time_;
        start_arranging();
    } while (is_stale_);
}

void OpenFolder::set_filter(std::string filter) {
    filter_ = std::move(filter);
    set_order(order_);
}

void OpenFolder::set_order(Order order) {
    order_ = order;
    scroll_when_shown_ = true;
    if (listing_) start_arranging();
}

void OpenFolder::start_arranging() { arranging_job_.start("Sort and filter", arrange_in_full()); }

/// An order that needs the files' headers shows at once by what is known, and again when all is.
Task<> OpenFolder::arrange_in_full() {
    const bool is_new_order = scroll_when_shown_;
    const bool is_provisional = needs_headers(order_.key) && !listing_->sizes->is_complete();
    co_await rearrange();
    if (!is_provisional) co_return;
    co_await measure_all();
    scroll_when_shown_ = is_new_order && cursor();
    co_await rearrange();
}

// One worker reads in short turns, so that previews and batches go on.
Task<> OpenFolder::measure_all() {
    constexpr std::chrono::milliseconds longest_turn{15};
    const std::shared_ptr<const Listing> listing = listing_;
    std::size_t next = 0;
    const auto take_turn = [&, folder = path_, measure = measure_](Work& work) {
        const auto end = std::chrono::steady_clock::now() + longest_turn;
        do {
            measure_entry(folder, *listing, next++, measure, work);
        } while (next < listing->entries.size() && std::chrono::steady_clock::now() < end);
    };
    while (next < listing->entries.size()) co_await with_work(take_turn);
}

void OpenFolder::measure_rows(std::size_t first, std::size_t end) {
    if (measuring_job_.is_busy()) return;
    std::vector<std::uint32_t> unread;
    for (std::size_t row = first; row < end; ++row) {
        if (!rows_->listing->sizes->find(rows_->entries[row])) unread.push_back(rows_->entries[row]);
    }
    if (unread.empty()) return;
    measuring_job_.start("Read the sizes of textures",
                         measure_entries(path_, rows_->listing, std::move(unread), measure_));
}

TextureMeasure OpenFolder::measure_at(std::size_t row) const {
    return rows_->listing->sizes->find(rows_->entries[row]).value_or(TextureMeasure());
}

std::optional<std::size_t> OpenFolder::percent_measured() const {
    const TextureSizes& sizes = *rows_->listing->sizes;
    if (!needs_headers(order_.key) || sizes.is_complete()) return std::nullopt;
    return 100 * sizes.read_count() / unfiltered_size();
}

Task<> OpenFolder::rearrange() {
    const auto make_rows = [listing = listing_, before = rows_->listing, filter = filter_, order = order_] {
        Rows rows{.listing = listing, .entries = arrange(*listing, Filter(filter), order)};
        rows.row_of.assign(listing->entries.size(), no_entry);
        for (std::uint32_t row = 0; row < rows.entries.size(); ++row) rows.row_of[rows.entries[row]] = row;
        rows.carried = match_entries(*before, *listing);
        return rows;
    };
    Rows rows = co_await on_worker(make_rows);
    show(share_large(arranging_job_.workers(), std::move(rows)));
}

void OpenFolder::show(std::shared_ptr<const Rows> rows) {
    rows_ = std::move(rows);
    is_listed_ = true;
    // What the filter hides leaves the selection, so that no tool runs on a file that isn't on show.
    const auto carry = [&](std::uint32_t entry) {
        const std::uint32_t now = entry == no_entry ? no_entry : rows_->carried[entry];
        return now != no_entry && rows_->row_of[now] != no_entry ? now : no_entry;
    };
    std::vector<std::uint8_t> selected(unfiltered_size());
    for (std::uint32_t entry = 0; entry < selected_.size(); ++entry) {
        if (selected_[entry] != 0 && carry(entry) != no_entry) selected[carry(entry)] = 1;
    }
    selected_ = std::move(selected);
    cursor_ = carry(cursor_);
    anchor_ = carry(anchor_);
    count_selected();

    const std::string name = std::exchange(name_to_select_, {});
    for (std::size_t row = 0; !name.empty() && row < size(); ++row) {
        if (at(row).name == name) pick(row, Pick::only);
    }
    if (std::exchange(scroll_when_shown_, false)) row_to_show_ = cursor().value_or(0);
}

const std::string& OpenFolder::extension_of(const Entry& entry) const {
    return rows_->listing->extensions[entry.extension];
}

std::optional<std::size_t> OpenFolder::cursor() const {
    if (cursor_ == no_entry) return std::nullopt;
    return rows_->row_of[cursor_];
}

fs::path OpenFolder::current_file() const {
    const auto row = cursor();
    return row && is_selected(*row) && !at(*row).is_folder() ? path_ / at(*row).name : fs::path();
}

void OpenFolder::pick(std::size_t row, Pick pick) {
    cursor_ = rows_->entries[row];
    if (pick == Pick::keep) return;
    if (pick == Pick::only || pick == Pick::toggle || anchor_ == no_entry) anchor_ = cursor_;
    if (pick == Pick::only || pick == Pick::range) std::ranges::fill(selected_, 0);
    if (pick == Pick::toggle) {
        selected_[cursor_] ^= 1;
    } else {
        const std::size_t from = rows_->row_of[anchor_];
        for (std::size_t each = std::min(from, row); each <= std::max(from, row); ++each) {
            selected_[rows_->entries[each]] = 1;
        }
    }
    count_selected();
}

void OpenFolder::select_all(bool selected) {
    for (const std::uint32_t entry : rows_->entries) selected_[entry] = selected ? 1 : 0;
    count_selected();
}

void OpenFolder::count_selected() { selected_count_ = std::ranges::count(selected_, 1); }

std::optional<std::vector<std::string>> OpenFolder::types_in_selection() const {
    if (!is_listed_) return std::nullopt;
    const Listing& listing = *rows_->listing;
    std::vector<std::uint8_t> is_present(listing.extensions.size());
    for (const std::uint32_t index : rows_->entries) {
        if (selected_count_ > 0 && selected_[index] == 0) continue;
        if (listing.entries[index].is_folder()) return std::nullopt;
        is_present[listing.entries[index].extension] = 1;
    }
    std::vector<std::string> types;
    for (std::size_t index = 0; index < is_present.size(); ++index) {
        if (is_present[index] != 0) types.push_back("file" + listing.extensions[index]);
    }
    return types;
}

std::vector<Name> OpenFolder::names_of_rows(bool only_selected) const {
    const Name folder = name_of(path_);
    std::vector<Name> names;
    for (std::size_t row = 0; row < size(); ++row) {
        if (!only_selected || is_selected(row)) names.push_back(folder.joined(at(row).name));
    }
    return names;
}

std::vector<Name> OpenFolder::names_for_menu() const {
    if (selected_count_ == 0 && size() == unfiltered_size()) return {name_of(path_)};
    return names_of_rows(selected_count_ != 0);
}

Task<BatchRequest> OpenFolder::request_for(const Tool& tool) const {
    std::vector<std::uint8_t> chosen = selected_;
    if (selected_count_ == 0 && size() < unfiltered_size()) {
        for (const std::uint32_t entry : rows_->entries) chosen[entry] = 1;
    }
    return gather(tool, path_, rows_->listing, std::move(chosen));
}

}  // namespace tw::ui::browser
