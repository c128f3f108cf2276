#include "records/turn.hpp"

#include <algorithm>
#include <cstring>
#include <system_error>
#include <vector>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view run_prefix = "run-";
constexpr const char* lock_name = "lock";
constexpr const char* claims_name = "claims-1";

bool overlaps(Bytes theirs, std::span<const std::uint64_t> ours) {
    auto next = ours.begin();
    for (std::uint64_t claim = 0; theirs.size() >= sizeof claim; theirs = theirs.subspan(sizeof claim)) {
        std::memcpy(&claim, theirs.data(), sizeof claim);
        while (next != ours.end() && *next < claim) ++next;
        if (next != ours.end() && *next == claim) return true;
    }
    return false;
}

bool is_in_the_way(const fs::path& run, std::span<const std::uint64_t> claims) {
    std::error_code ignored;
    try {
        Work work;
        if (!FileLock::try_take(run / lock_name)) return overlaps(read_file(run / claims_name, work), claims);
        fs::remove_all(run, ignored);
        return false;
    } catch (const FileError&) {
        return false;  // That run has just ended.
    }
}

/// Keeps other runs from beginning there. Gives nothing if one is just beginning, or has one of the claims.
std::optional<FileLock> try_pass_gate(const fs::path& records_folder, std::span<const std::uint64_t> claims) {
    auto gate = FileLock::try_take(records_folder / lock_name);
    if (!gate) return std::nullopt;
    bool must_wait = false;
    list_folder(records_folder, [&](std::string_view name, FileKind kind) {
        if (kind != FileKind::folder || !name.starts_with(run_prefix)) return;
        must_wait = must_wait || is_in_the_way(records_folder / name, claims);
    });
    if (must_wait) return std::nullopt;
    return gate;
}

bool must_wait_for(const Neighbour& neighbour, const fs::path& records_folder) {
    // A link inside an output folder may lead back to it.
    if (std::error_code gone; fs::equivalent(neighbour.records_folder, records_folder, gone)) return false;
    try {
        return !try_pass_gate(neighbour.records_folder, neighbour.claims);
    } catch (const FileError&) {
        return false;  // Those records are another user's, or have just been removed.
    }
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent, std::string_view prefix) : path_(parent / unique_name(prefix)) {
    std::error_code error;
    fs::create_directory(path_, error);
    if (error) throw FileError(parent, "can't be written: " + error.message());
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    if (!path_.empty()) fs::remove_all(path_, ignored);
}

bool Turn::is_in_use(const fs::path& records_folder) {
    std::error_code unknown;
    return fs::is_regular_file(records_folder / lock_name, unknown);
}

std::optional<Turn> Turn::try_take(const fs::path& records_folder, std::span<const std::uint64_t> claims,
                                   const std::function<std::vector<Neighbour>()>& find_neighbours,
                                   const std::function<void()>& enter) {
    std::error_code error;
    fs::create_directories(records_folder, error);
    if (error) throw FileError(records_folder.parent_path(), "can't be written: " + error.message());
    const auto gate = try_pass_gate(records_folder, claims);
    if (!gate) return std::nullopt;
    // Each looks around only while it holds its own gate, so of two that begin at once, one meets the other.
    for (const Neighbour& neighbour : find_neighbours()) {
        if (must_wait_for(neighbour, records_folder)) return std::nullopt;
    }

    ScratchFolder folder(records_folder, run_prefix);
    FileLock lock = FileLock::try_take(folder.path() / lock_name).value();
    FileSink list(folder.path() / claims_name, records_folder.parent_path());
    list.write(Bytes(reinterpret_cast<const std::uint8_t*>(claims.data()), claims.size_bytes()));
    list.close();
    enter();
    return Turn(std::move(lock), std::move(folder));
}

}  // namespace tw
