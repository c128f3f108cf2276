#include "records/database.hpp"

#include <sqlite3.h>

#include <system_error>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

/// Runs on this machine never meet here, so this is for one on another, or for a backup program.
constexpr int patience_ms = 30'000;

std::string_view column(sqlite3_stmt* statement, int index) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, index));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, index))};
}

}  // namespace

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path file) : file_(std::move(file)) {
    sqlite3* connection = nullptr;
    const int code = sqlite3_open_v2(name_of(file_).text().c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(code);
    sqlite3_busy_timeout(connection, patience_ms);
    // In this mode the write-ahead log needs no shared memory map, which some mounts lack.
    run("PRAGMA locking_mode = EXCLUSIVE");
    // A killed process loses nothing without syncs, and what a power cut can damage costs only a rebuild.
    run("PRAGMA synchronous = OFF");
}

void Database::run(std::string_view statement, std::initializer_list<std::string_view> values, const Row& row) {
    auto& prepared = statements_[statement];
    if (!prepared) {
        sqlite3_stmt* made = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), &statement.front(), statement.size(), &made, nullptr));
        prepared.reset(made);
    }
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running(prepared.get(), sqlite3_reset);
    int index = 0;
    for (const std::string_view value : values) {
        check(sqlite3_bind_blob64(running.get(), ++index, value.data(), value.size(), SQLITE_STATIC));
    }
    int code = SQLITE_OK;
    while ((code = sqlite3_step(running.get())) == SQLITE_ROW) {
        if (row) row(column(running.get(), 0), column(running.get(), 1));
    }
    check(code);
}

void Database::transact(const std::function<void()>& body) {
    run("BEGIN IMMEDIATE");
    try {
        body();
        run("COMMIT");
    } catch (...) {
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return;
    const std::string cause = sqlite3_errmsg(connection_.get());
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) throw DamagedDatabase(file_, cause);
    const int system = code == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(connection_.get());
    const bool has_system_cause = system != 0 && (code == SQLITE_IOERR || code == SQLITE_FULL);
    throw FileError(file_, "can't be written: " + (has_system_cause ? std::generic_category().message(system) : cause));
}

}  // namespace tw
