#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "records/record.hpp"

namespace tw {

/// The files that a batch's items depend on besides their inputs. Many share one, so each is read once.
/// Any worker may call any member.
class Dependencies {
public:
    explicit Dependencies(const Folder& input) : input_(input) {}

    /// The name that a record keeps for a full path.
    [[nodiscard]] std::string name_of(const std::filesystem::path& file) const;
    /// The file's content now; all zeros if it is absent or unreadable. It is read unless it still matches `known`.
    [[nodiscard]] Fingerprint current(const std::string& name, const Fingerprint& known, Work& work);
    /// The full path of each file that was asked for.
    [[nodiscard]] std::vector<std::filesystem::path> paths();

private:
    const Folder& input_;
    std::mutex mutex_;
    std::map<std::string, Fingerprint> seen_;
};

/// As `Dependencies::current`, for a file that no other item shares.
[[nodiscard]] Fingerprint current_content(const Folder& folder, const std::string& name, const Fingerprint& known,
                                          Work& work);

}  // namespace tw
