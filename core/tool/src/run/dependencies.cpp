#include "run/dependencies.hpp"

#include <algorithm>
#include <iterator>

namespace tw {

namespace fs = std::filesystem;

std::string Dependencies::name_of(const fs::path& file) const {
    // What shares no folder with the input, such as /usr/bin/blender, stays where it is when the project moves.
    const auto apart = std::ranges::mismatch(file, input_.path()).in1;
    return std::distance(file.begin(), apart) > 1 ? file.lexically_relative(input_.path()).string() : file.string();
}

Fingerprint Dependencies::current(const std::string& name, const Fingerprint& known, Work& work) {
    std::unique_lock lock(mutex_);
    const Fingerprint last = seen_.try_emplace(name, known).first->second;
    lock.unlock();
    const Fingerprint now = current_content(input_, name, last, work);
    lock.lock();
    return seen_[name] = now;
}

std::vector<fs::path> Dependencies::paths() {
    const std::scoped_lock lock(mutex_);
    std::vector<fs::path> paths;
    paths.reserve(seen_.size());
    for (const auto& entry : seen_) paths.push_back((input_.path() / entry.first).lexically_normal());
    return paths;
}

Fingerprint current_content(const Folder& folder, const std::string& name, const Fingerprint& known, Work& work) {
    const FileStatus status = folder.status(name);
    if (status.kind != FileKind::file) return {};
    if (status.stamp == known.stamp) return known;
    try {
        return folder.fingerprint(name, work);
    } catch (const FileError&) {
        return {};
    }
}

}  // namespace tw
