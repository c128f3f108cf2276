#include <tickwork/base/file.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

namespace tw {

FileError::FileError(std::filesystem::path file, std::string cause)
    : std::runtime_error(file.string() + ": " + cause), file_(std::move(file)), cause_(std::move(cause)) {}

std::vector<std::uint8_t> read_file(const std::filesystem::path& file, Work& work) {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(file, error);
    if (error) throw FileError(file, error.message());

    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
    if (!stream) throw FileError(file, std::generic_category().message(errno));

    constexpr std::size_t piece_size = 4 << 20;
    std::vector<std::uint8_t> bytes;
    bytes.reserve(size);
    while (bytes.size() < size) {
        work.check();
        const std::size_t start = bytes.size();
        const std::size_t count = std::min(piece_size, size - start);
        bytes.resize(start + count);
        if (std::fread(bytes.data() + start, 1, count, stream.get()) == count) continue;
        const bool failed = std::ferror(stream.get()) != 0;
        throw FileError(file, failed ? std::generic_category().message(errno) : "shrank while it was being read");
    }
    return bytes;
}

}  // namespace tw
