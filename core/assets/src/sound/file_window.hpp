#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace tw::sound {

/// Reads any part of a file through one small buffer.
class FileWindow {
public:
    static constexpr std::size_t capacity = 1 << 16;

    explicit FileWindow(std::filesystem::path file);

    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// At most `capacity` bytes, and fewer than `count` at the file's end. They last until the next call.
    [[nodiscard]] std::string_view at(std::uint64_t offset, std::size_t count);
    /// A block of tags or loops. Of a huge one, only the first 16 MB are given.
    [[nodiscard]] std::string copy(std::uint64_t offset, std::uint64_t count);

    [[noreturn]] void fail(std::string cause) const;
    /// Fails with "ends after 4,096 bytes", and then `where`.
    [[noreturn]] void fail_cut_short(std::string_view where) const;

private:
    std::filesystem::path file_;
    std::ifstream stream_;
    std::uint64_t size_ = 0;
    std::uint64_t start_ = 0;
    std::string buffer_;
};

[[nodiscard]] std::uint64_t big_endian(std::string_view bytes);
[[nodiscard]] std::uint64_t little_endian(std::string_view bytes);
/// Big-endian with seven bits to a byte, as ID3 has its sizes.
[[nodiscard]] std::uint64_t seven_bit_number(std::string_view bytes);

}  // namespace tw::sound
