#include <tickwork/base/file.hpp>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace tw {

FileError::FileError(std::filesystem::path file, std::string cause)
    : std::runtime_error(file.string() + ": " + cause), file_(std::move(file)), cause_(std::move(cause)) {}

std::vector<std::uint8_t> read_file(const std::filesystem::path& file, Work& work) {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(file, error);
    if (error) throw FileError(file, error.message());

    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw FileError(file, std::generic_category().message(errno));

    constexpr std::size_t piece_size = 4 << 20;
    std::vector<std::uint8_t> bytes;
    bytes.reserve(size);
    while (bytes.size() < size) {
        work.check();
        const std::size_t start = bytes.size();
        const std::size_t count = std::min(piece_size, size - start);
        bytes.resize(start + count);
        if (stream.read(reinterpret_cast<char*>(bytes.data() + start), static_cast<std::streamsize>(count))) continue;
        throw FileError(file, stream.bad() ? std::generic_category().message(errno) : "shrank while it was being read");
    }
    return bytes;
}

void refuse_lfs_pointer(const std::filesystem::path& file, std::string_view start) {
    if (!start.starts_with("version https://git-lfs")) return;
    throw FileError(file, "is a Git LFS pointer, not the file itself: run git lfs pull");
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    const auto rest = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first;
    return !folder.empty() && (rest == folder.end() || rest->empty());
}

std::filesystem::path tidy(const std::filesystem::path& path) {
    const std::filesystem::path normal = path.lexically_normal();
    return normal.has_filename() || !normal.has_relative_path() ? normal : normal.parent_path();
}

}  // namespace tw
