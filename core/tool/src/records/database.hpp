#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string_view>

#include <tickwork/base/file.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace tw {

/// The file isn't a database of ours, or no longer is.
class DamagedDatabase : public FileError {
public:
    using FileError::FileError;
};

/// The only connection to an SQLite file, for one thread at a time. All values are bytes. Errors are `FileError`s.
class Database {
public:
    using Row = std::function<void(std::string_view first, std::string_view second)>;

    explicit Database(std::filesystem::path file);

    /// Runs one statement, which must be a literal, and gives `row` the first two columns of each result.
    void run(std::string_view statement, std::initializer_list<std::string_view> values = {}, const Row& row = {});
    /// All that `body` runs takes effect, or none of it.
    void transact(const std::function<void()>& body);

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    void check(int code) const;

    std::filesystem::path file_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::map<std::string_view, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace tw
