#include "records/records.hpp"

#include <algorithm>
#include <system_error>

#include "records/staging.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t page_size = 1 << 20;

fs::path with_suffix(fs::path file, const char* suffix) { return file += suffix; }

void set_up(Database& database) {
    // Each item commits a page to the log, so a small one is cheaper.
    database.run("PRAGMA page_size = 2048");
    database.run("PRAGMA journal_mode = WAL");
    database.transact([&] {
        database.run("CREATE TABLE setups (bytes BLOB PRIMARY KEY) WITHOUT ROWID");
        database.run("CREATE TABLE items (key BLOB PRIMARY KEY, bytes BLOB) WITHOUT ROWID");
        database.run("PRAGMA user_version = 2");
    });
}

/// Copies a database with its log, as files of this user's own.
void copy_database(const fs::path& from, const fs::path& to) {
    for (const char* suffix : {"", "-wal"}) {
        if (std::error_code missing; !fs::exists(with_suffix(from, suffix), missing)) continue;
        Work work;
        FileSink copy(with_suffix(to, suffix), from);
        copy.write(read_file(with_suffix(from, suffix), work));
        copy.close();
    }
}

}  // namespace

Records::~Records() {
    if (is_writing_ && !is_sound_) discard();
}

bool Records::can_write() const {
    const fs::path log = with_suffix(file_, "-wal");
    std::error_code missing;
    return is_writable(file_) && is_writable(fs::exists(log, missing) ? log : file_.parent_path());
}

void Records::load(Work& work) {
    if (is_loaded_) return;
    rows_.clear();
    pages_.clear();
    setups_.clear();
    side_outputs_.reset();
    try {
        if (std::error_code missing; !database_ && !fs::is_regular_file(file_, missing)) return;
        if (database_ || can_write()) {
            read(database_ ? *database_ : database_.emplace(file_), work);
        } else {
            // SQLite writes even to read a database that has a log.
            read_copy(work);
        }
        is_sound_ = true;
    } catch (const DamagedDatabase&) {
        is_sound_ = false;
        database_.reset();
        rows_.clear();
        setups_.clear();
    }
    is_loaded_ = true;
}

bool Records::load_copy(Work& work) try {
    read_copy(work);
    return true;
} catch (const FileError&) {
    return false;
}

void Records::read_copy(Work& work) {
    const ScratchFolder elsewhere;
    copy_database(file_, elsewhere.path() / "records");
    Database copy(elsewhere.path() / "records");
    read(copy, work);
}

void Records::read(Database& database, Work& work) {
    database.run("PRAGMA user_version", {}, [&](std::string_view format, std::string_view) {
        if (format != "1" && format != "2") throw DamagedDatabase(file_, "has another format");
        is_of_format_1_ = format == "1";
    });
    database.run("SELECT bytes FROM setups", {}, [&](std::string_view bytes, std::string_view) {
        if (auto setup = decode_setup(bytes)) setups_.emplace(hash_of(bytes), std::move(*setup));
    });
    // Room that stays unused costs nothing, while each regrowth touches new pages.
    constexpr std::uintmax_t small_row = 200, most_rows = 1'000'000;
    std::error_code unknown;
    rows_.reserve(std::min(fs::file_size(file_, unknown) / small_row, most_rows));
    database.run("SELECT key, bytes FROM items ORDER BY key", {}, [&](std::string_view key, std::string_view bytes) {
        work.check();
        if (!rows_.empty() && key <= rows_.back().key) throw DamagedDatabase(file_, "is out of order");
        rows_.push_back({keep(key), keep(bytes)});
    });
}

std::string_view Records::keep(std::string_view bytes) {
    if (pages_.empty() || pages_.back().size() + bytes.size() > pages_.back().capacity()) {
        pages_.emplace_back().reserve(std::max(page_size, bytes.size()));
    }
    std::string& page = pages_.back();
    page += bytes;
    return std::string_view(page).substr(page.size() - bytes.size());
}

void Records::open_for_writing() {
    const std::scoped_lock lock(mutex_);
    if (is_writing_) return;
    if (!is_sound_) {
        discard();
        // SQLite would keep the group from writing, whatever the user's mask allows.
        FileSink(file_, file_).close();
        set_up(database_.emplace(file_));
    } else if (!database_) {
        take_over();
    }
    is_writing_ = is_sound_ = true;
}

/// Another user's file can be replaced, though not changed, by whoever may write to its folder.
void Records::take_over() {
    const Staging beside(file_.parent_path());
    copy_database(file_, beside.path() / "records");
    for (const char* suffix : {"-wal", ""}) {
        std::error_code error;
        fs::rename(with_suffix(beside.path() / "records", suffix), with_suffix(file_, suffix), error);
        if (error && error != std::errc::no_such_file_or_directory) {
            throw FileError(file_, "can't be written: " + error.message());
        }
    }
    database_.emplace(file_);
}

void Records::discard() {
    database_.reset();
    std::error_code ignored;
    for (const char* suffix : {"-wal", "-shm", "-journal", ""}) fs::remove_all(with_suffix(file_, suffix), ignored);
}

const Setup* Records::setup(std::uint64_t id) const {
    const auto found = setups_.find(id);
    return found == setups_.end() ? nullptr : &found->second;
}

std::size_t Records::row_of(std::string_view key) const {
    const auto row = std::ranges::lower_bound(rows_, key, {}, &Row::key);
    return row != rows_.end() && row->key == key ? row - rows_.begin() : rows_.size();
}

bool Records::find(Record& record, std::size_t& row) const {
    const Name& key = record.key;
    if (row >= rows_.size() || rows_[row].key != key.text()) row = row_of(key.text());
    if (row == rows_.size()) return false;
    return decode_into(record, rows_[row++].bytes);
}

std::optional<Record> Records::find(const Name& key) const {
    const std::size_t row = row_of(key.text());
    return row == rows_.size() ? std::nullopt : decode_record(rows_[row].key, rows_[row].bytes);
}

std::optional<Record> Records::find_now(const Name& key) {
    const std::scoped_lock lock(mutex_);
    if (is_loaded_ || !is_writing_ || !is_sound_ || !database_) return find(key);
    std::optional<Record> record;
    try {
        database_->run("SELECT bytes FROM items WHERE key = ?", {key.text()},
                       [&](std::string_view bytes, std::string_view) { record = decode_record(key.text(), bytes); });
    } catch (const DamagedDatabase&) {
        is_sound_ = false;
    }
    return record;
}

bool Records::has_output_now(const Name& output) {
    // Nearly every output is its record's key, and a listing asks about each, so this decodes none of those.
    const std::size_t row = row_of(output.text());
    if (row < rows_.size() && !looks_abandoned(rows_[row].bytes)) return true;
    if (const auto record = find_now(output); record && !record->outputs.empty()) return true;
    if (const std::scoped_lock lock(mutex_); saved_side_outputs_.contains(output)) return true;
    bool is_written = false;
    visit_writers(output, [&](const Record&, const OutputRecord&) { is_written = true; });
    return is_written;
}

void Records::visit_writers(const Name& output, const WriterVisitor& visitor) {
    if (const std::scoped_lock lock(index_mutex_); !side_outputs_) {
        side_outputs_.emplace();
        visit([&](Record found) {
            if (found.outputs.size() == 1 && found.outputs.front().name == found.key) return;
            const auto record = std::make_shared<const Record>(std::move(found));
            for (std::size_t place = 0; place < record->outputs.size(); ++place) {
                const Name& name = record->outputs[place].name;
                if (name != record->key) side_outputs_->emplace(name.text(), std::pair(record, place));
            }
        });
    }
    if (const std::optional<Record> record = find(output)) {
        const auto written = std::ranges::find(record->outputs, output, &OutputRecord::name);
        if (written != record->outputs.end()) visitor(*record, *written);
    }
    for (auto [entry, end] = side_outputs_->equal_range(output.text()); entry != end; ++entry) {
        const auto& [record, place] = entry->second;
        visitor(*record, record->outputs[place]);
    }
}

void Records::visit(const std::function<void(Record)>& visitor) const { visit_unused({}, visitor); }

void Records::visit_unused(std::vector<std::string_view> keys, const std::function<void(Record)>& visitor) const {
    if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
    auto next = keys.begin();
    for (const Row& row : rows_) {
        while (next != keys.end() && *next < row.key) ++next;
        if (next != keys.end() && *next == row.key && !looks_abandoned(row.bytes)) continue;
        if (auto record = decode_record(row.key, row.bytes)) visitor(std::move(*record));
    }
}

void Records::change(std::span<const Record> saved, std::span<const Name> erased,
                     std::span<const StoredSetup* const> setups) {
    if (saved.empty() && erased.empty()) return;
    const std::scoped_lock lock(mutex_);
    if (!is_writing_ || !is_sound_) return;
    is_loaded_ = false;
    try {
        if (is_of_format_1_) database_->run("PRAGMA user_version = 2");
        is_of_format_1_ = false;
        for (const StoredSetup* setup : setups) {
            if (saved_setups_.contains(setup->id)) continue;
            database_->run("REPLACE INTO setups VALUES (?)", {setup->bytes});
            saved_setups_.insert(setup->id);
        }
        database_->transact([&] {
            for (const Record& record : saved) {
                database_->run("REPLACE INTO items VALUES (?, ?)", {record.key.text(), encode(record)});
                for (const OutputRecord& output : record.outputs) {
                    if (output.name != record.key) saved_side_outputs_.insert(output.name);
                }
            }
            for (const Name& key : erased) database_->run("DELETE FROM items WHERE key = ?", {key.text()});
        });
    } catch (const DamagedDatabase&) {
        is_sound_ = false;
    }
}

}  // namespace tw
