#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {

struct FolderEvent {
    enum class Kind : std::uint8_t {
        added,    ///< Created or moved in.
        removed,  ///< Deleted or moved away.
        written,  ///< By a program that may still have it open.
        changed,  ///< Closed after writing, or given other times or permissions.
        lost,     ///< The system has dropped events, so anything in this folder may have changed.
    };

    Name name;  ///< In full, from the name under which its folder was added.
    Kind kind = Kind::changed;
    bool is_folder = false;
};

/// The system's notices of changes to the entries of some folders. libuv's would not tell when a file is closed, nor
/// that events were lost. Any thread may `wait`; the other members take turns.
class FolderEvents {
public:
    /// Throws `FileError` at the system's limit.
    FolderEvents();

    /// A folder that is missing or unreadable is left out. Throws `FileError` at the system's limit.
    /// Without `with_writes`, it may tell only of entries that come and go, which keeps a busy folder cheap.
    void add(const Name& folder, bool with_writes);

    /// Returns when there are events, when the time is up or on a stop.
    void wait(std::optional<std::chrono::milliseconds> timeout, const std::stop_token& stop) const;
    /// Never waits.
    [[nodiscard]] std::vector<FolderEvent> take();

private:
    Descriptor events_;
    Descriptor wake_;
    std::map<int, std::set<Name>> folders_;  ///< By watch. Links can give one folder several names.
};

}  // namespace tw
