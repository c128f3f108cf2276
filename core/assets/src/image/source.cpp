#include "image/source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

constexpr std::size_t piece_size = 1 << 20;

}  // namespace

Source::Source(const std::filesystem::path& file, Work& work) : name_(file), work_(work) {
    std::error_code error;
    size_ = std::filesystem::file_size(file, error);
    if (error) fail(error.message());
    file_ = open_for_reading(file);
}

Source::Source(Bytes bytes, std::filesystem::path name, Work& work)
    : name_(std::move(name)), work_(work), memory_(bytes), size_(bytes.size()) {}

void Source::seek(std::uint64_t position) {
    if (position > size_) fail_cut_short();
    if (file_ && position != position_ && std::fseek(file_.get(), static_cast<long>(position), SEEK_SET) != 0) {
        fail(std::generic_category().message(errno));
    }
    position_ = position;
}

void Source::skip(std::uint64_t count) {
    require(count);
    seek(position_ + count);
}

void Source::read(std::span<std::uint8_t> into) {
    require(into.size());
    while (!into.empty()) {
        work_.check();
        const std::size_t count = std::min(piece_size, into.size());
        if (!file_) {
            std::copy_n(memory_.data() + position_, count, into.data());
        } else if (std::fread(into.data(), 1, count, file_.get()) != count) {
            const bool failed = std::ferror(file_.get()) != 0;
            fail(failed ? std::generic_category().message(errno) : "shrank while it was being read");
        }
        position_ += count;
        into = into.subspan(count);
    }
}

std::vector<std::uint8_t> Source::read(std::uint64_t count) {
    require(count);
    std::vector<std::uint8_t> bytes(count);
    read(bytes);
    return bytes;
}

std::string Source::text(std::uint64_t count) { return std::string(to_text(read(count))); }

std::uint8_t Source::byte() { return static_cast<std::uint8_t>(big(1)); }

std::uint64_t Source::little(int size) {
    std::array<std::uint8_t, 8> bytes{};
    read(std::span(bytes).first(size));
    std::uint64_t number = 0;
    for (int i = 0; i < size; ++i) number |= std::uint64_t{bytes[i]} << 8 * i;
    return number;
}

std::uint64_t Source::big(int size) {
    std::array<std::uint8_t, 8> bytes{};
    read(std::span(bytes).first(size));
    std::uint64_t number = 0;
    for (int i = 0; i < size; ++i) number = number << 8 | bytes[i];
    return number;
}

void Source::require(std::uint64_t count) const {
    if (count > left()) fail_cut_short();
}

void Source::fail(std::string cause) const { throw FileError(name_, std::move(cause)); }

void Source::fail_cut_short() const { fail("is cut short: it ends after " + counted(size_, "byte")); }

}  // namespace tw
