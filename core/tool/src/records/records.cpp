#include "records/records.hpp"

#include <algorithm>
#include <system_error>

namespace tw {
namespace {

constexpr std::string_view format = "1";
constexpr std::size_t page_size = 1 << 20;

void set_up(Database& database) {
    // Each item commits a page to the log, so a small one is cheaper.
    database.run("PRAGMA page_size = 2048");
    database.run("PRAGMA journal_mode = WAL");
    database.transact([&] {
        database.run("CREATE TABLE setups (bytes BLOB PRIMARY KEY) WITHOUT ROWID");
        database.run("CREATE TABLE items (key BLOB PRIMARY KEY, bytes BLOB) WITHOUT ROWID");
        database.run("PRAGMA user_version = 1");
    });
}

}  // namespace

Records::Records(std::filesystem::path file, const Setup& setup, bool dry_run, Work& work)
    : file_(std::move(file)), dry_run_(dry_run), setup_bytes_(encode(setup)), current_setup_(hash_of(setup_bytes_)) {
    std::error_code missing;
    try {
        if (std::filesystem::is_regular_file(file_, missing)) load(work);
    } catch (const DamagedDatabase&) {
        database_.reset();
        rows_.clear();
        setups_.clear();
    }
    if (!database_ && !dry_run_) {
        discard();
        database_.emplace(file_);
        database_->run("PRAGMA synchronous = OFF");
        set_up(*database_);
    }
    is_setup_saved_ = !setups_.emplace(current_setup_, setup).second;
}

Records::~Records() {
    if (is_damaged_) discard();
}

void Records::load(Work& work) {
    Database& database = database_.emplace(file_);
    // A killed process loses nothing without syncs, and what a power cut can damage costs only a rebuild.
    database.run("PRAGMA synchronous = OFF");
    database.run("PRAGMA user_version", {}, [&](std::string_view version, std::string_view) {
        if (version != format) throw DamagedDatabase(file_, "has another format");
    });
    database.run("SELECT bytes FROM setups", {}, [&](std::string_view bytes, std::string_view) {
        if (auto setup = decode_setup(bytes)) setups_.emplace(hash_of(bytes), std::move(*setup));
    });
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

void Records::discard() {
    database_.reset();
    std::error_code ignored;
    for (const char* suffix : {"-wal", "-shm", "-journal", ""})
        std::filesystem::remove_all(file_.string() + suffix, ignored);
}

const Setup* Records::setup(std::uint64_t id) const {
    const auto found = setups_.find(id);
    return found == setups_.end() ? nullptr : &found->second;
}

std::optional<Record> Records::find(std::string_view key) const {
    const auto row = std::ranges::lower_bound(rows_, key, {}, &Row::key);
    if (row == rows_.end() || row->key != key) return std::nullopt;
    return decode_record(row->key, row->bytes);
}

std::vector<Record> Records::writers_of(const std::string& output) {
    std::call_once(indexed_, [&] {
        visit([](std::string_view) { return true; },
              [&](const Record& record) {
                  for (const OutputRecord& written : record.outputs) {
                      if (written.name != record.key) keys_by_output_.emplace(written.name, record.key);
                  }
              });
    });
    std::vector<Record> writers;
    if (auto record = find(output)) writers.push_back(std::move(*record));
    for (auto [entry, end] = keys_by_output_.equal_range(output); entry != end; ++entry) {
        writers.push_back(*find(entry->second));
    }
    return writers;
}

void Records::visit(const std::function<bool(std::string_view)>& wanted,
                    const std::function<void(Record)>& visitor) const {
    for (const Row& row : rows_) {
        if (!wanted(row.key)) continue;
        if (auto record = decode_record(row.key, row.bytes)) visitor(std::move(*record));
    }
}

void Records::save(std::span<const Record> records) {
    if (records.empty()) return;
    change([&] {
        for (const Record& record : records) {
            database_->run("REPLACE INTO items VALUES (?, ?)", {record.key, encode(record)});
        }
    });
}

void Records::erase(std::span<const std::string> keys) {
    if (keys.empty()) return;
    change([&] {
        for (const std::string& key : keys) database_->run("DELETE FROM items WHERE key = ?", {key});
    });
}

void Records::change(const std::function<void()>& statements) {
    const std::scoped_lock lock(mutex_);
    if (dry_run_ || is_damaged_) return;
    try {
        if (!is_setup_saved_) database_->run("REPLACE INTO setups VALUES (?)", {setup_bytes_});
        is_setup_saved_ = true;
        database_->transact(statements);
    } catch (const DamagedDatabase&) {
        is_damaged_ = true;
    }
}

}  // namespace tw
