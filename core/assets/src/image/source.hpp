#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {

/// The bytes of an image file, on disk or in memory. Every read notices a cancel, and every failure is a `FileError`.
class Source {
public:
    Source(const std::filesystem::path& file, Work& work);
    Source(Bytes bytes, std::filesystem::path name, Work& work);

    [[nodiscard]] Work& work() const { return work_; }
    [[nodiscard]] const std::filesystem::path& name() const { return name_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t position() const { return position_; }
    [[nodiscard]] std::uint64_t left() const { return size_ - position_; }

    // These fail if the file is too short.
    void seek(std::uint64_t position);
    void skip(std::uint64_t count);
    void read(std::span<std::uint8_t> into);
    [[nodiscard]] std::vector<std::uint8_t> read(std::uint64_t count);
    [[nodiscard]] std::string text(std::uint64_t count);
    [[nodiscard]] std::uint8_t byte();
    /// Little- and big-endian numbers of `size` bytes.
    [[nodiscard]] std::uint64_t little(int size);
    [[nodiscard]] std::uint64_t big(int size);
    /// Call it before allocating for pixels, with the fewest bytes that could still hold them.
    void require(std::uint64_t count) const;

    [[noreturn]] void fail(std::string cause) const;
    [[noreturn]] void fail_cut_short() const;

private:
    std::filesystem::path name_;
    Work& work_;
    CFile file_{nullptr, nullptr};
    Bytes memory_;
    std::uint64_t size_ = 0;
    std::uint64_t position_ = 0;
};

}  // namespace tw
