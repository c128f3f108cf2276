#include "sound/file_window.hpp"

#include <algorithm>
#include <cerrno>
#include <format>
#include <system_error>
#include <utility>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw::sound {

FileWindow::FileWindow(std::filesystem::path file) : file_(std::move(file)) {
    std::error_code error;
    size_ = std::filesystem::file_size(file_, error);
    if (error) fail(error.message());
    stream_.open(file_, std::ios::binary);
    if (!stream_) fail(std::generic_category().message(errno));
    refuse_lfs_pointer(file_, at(0, 64));
}

std::string_view FileWindow::at(std::uint64_t offset, std::size_t count) {
    if (offset >= size_) return {};
    count = std::min<std::uint64_t>({count, capacity, size_ - offset});
    if (offset < start_ || offset + count > start_ + buffer_.size()) {
        start_ = offset;
        buffer_.resize(std::min<std::uint64_t>(capacity, size_ - offset));
        stream_.clear();
        stream_.seekg(static_cast<std::streamoff>(offset));
        stream_.read(buffer_.data(), std::ssize(buffer_));
        buffer_.resize(stream_.gcount());
    }
    return std::string_view(buffer_).substr(offset - start_, count);
}

std::string FileWindow::copy(std::uint64_t offset, std::uint64_t count) {
    count = std::min<std::uint64_t>(count, 1 << 24);
    std::string block;
    while (block.size() < count) {
        const std::string_view piece = at(offset + block.size(), count - block.size());
        if (piece.empty()) fail("shrank while it was being read");
        block += piece;
    }
    return block;
}

void FileWindow::fail(std::string cause) const { throw FileError(file_, std::move(cause)); }

void FileWindow::fail_cut_short(std::string_view where) const {
    fail(std::format("ends after {}, {}", counted(size_, "byte"), where));
}

std::uint64_t big_endian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
}

std::uint64_t little_endian(std::string_view bytes) { return big_endian(std::string(bytes.rbegin(), bytes.rend())); }

std::uint64_t seven_bit_number(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 7 | (byte & 0x7F);
    return value;
}

}  // namespace tw::sound
