#include "run/staged_file.hpp"

#include <algorithm>
#include <cassert>
#include <system_error>

#include "records/staging.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_limit = 256 << 10;
/// A cancel is noticed between pieces.
constexpr std::size_t piece_size = 4 << 20;

/// A folder of OUT may be a link or a mount, which a rename can't reach.
void move_across(const fs::path& from, const fs::path& to, std::error_code& error) {
    // The name is the same each time, so that the next run replaces what a killed one left.
    const fs::path beside = to.parent_path() / (".tickwork-" + std::to_string(hash_of(to.filename().string())));
    fs::copy_file(from, beside, fs::copy_options::overwrite_existing, error);
    if (!error) fs::rename(beside, to, error);
    std::error_code ignored;
    fs::remove(error ? beside : from, ignored);
}

}  // namespace

StagedFile::StagedFile(const fs::path& output, Name name, fs::path temporary, Work& work)
    : name_(std::move(name)), target_(output / path_of(name_)), temporary_(std::move(temporary)), work_(&work) {}

StagedFile::~StagedFile() {
    std::error_code ignored;
    if (is_on_disk_) fs::remove(temporary_, ignored);
}

void StagedFile::write(Bytes bytes) {
    if (buffer_.size() + bytes.size() > buffer_limit) spill();
    while (bytes.size() > buffer_limit) {
        work_->check();
        const Bytes piece = bytes.first(std::min(piece_size, bytes.size()));
        file_->write(piece);
        bytes = bytes.subspan(piece.size());
    }
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

void StagedFile::overwrite(std::uint64_t offset, Bytes bytes) {
    assert(offset + bytes.size() <= size() && "overwrite() can't extend a file: use write()");
    if (file_) {
        spill();
        file_->overwrite(offset, bytes);
    } else {
        std::ranges::copy(bytes, buffer_.data() + offset);
    }
}

std::uint64_t StagedFile::size() const {
    if (work_ == nullptr) return content_.stamp.size;
    return buffer_.size() + (file_ ? file_->size() : 0);
}

void StagedFile::finish() {
    if (file_) {
        spill();
        file_->close();
        buffer_ = std::vector<std::uint8_t>();
        read_back();
    } else {
        content_ = {{.size = buffer_.size()}, digest_of(buffer_)};
    }
    work_ = nullptr;
}

void StagedFile::finish_from(const fs::path& file) {
    std::error_code error;
    is_on_disk_ = true;
    // An output that is a link would change along with the file that it leads to.
    if (fs::is_symlink(file, error) || fs::hard_link_count(file, error) > 1) {
        fs::copy_file(file, temporary_, error);
    } else {
        fs::rename(file, temporary_, error);
    }
    if (error) throw FileError(target_, "can't be written: " + error.message());
    read_back();
    work_ = nullptr;
}

std::vector<std::uint8_t> StagedFile::read(Work& work) const {
    return is_on_disk_ ? read_file(temporary_, work) : buffer_;
}

bool StagedFile::continues(const Fingerprint& start, Work& work) const {
    const std::uint64_t length = start.stamp.size;
    if (length >= size()) return false;
    if (!is_on_disk_) return digest_of(Bytes(buffer_).first(length)) == start.digest;
    return fingerprint_of(temporary_, work, length).digest == start.digest;
}

Stamp StagedFile::store() {
    if (!is_on_disk_) {
        spill();
        content_.stamp = file_->close();
        buffer_ = std::vector<std::uint8_t>();
    }
    return content_.stamp.lasting();
}

void StagedFile::move_into_place() {
    std::error_code error;
    fs::rename(temporary_, target_, error);
    if (error == std::errc::no_such_file_or_directory) {
        fs::create_directories(target_.parent_path(), error);
        if (!error) fs::rename(temporary_, target_, error);
    }
    if (error == std::errc::cross_device_link) move_across(temporary_, target_, error);
    if (error) throw FileError(target_, "can't be written: " + error.message());
    is_on_disk_ = false;
}

fs::path StagedFile::keep_aside() {
    store();
    return tw::keep_aside(temporary_, target_, true);
}

void StagedFile::spill() {
    if (!file_) file_.emplace(temporary_, target_);
    is_on_disk_ = true;
    file_->write(buffer_);
    buffer_.clear();
}

void StagedFile::read_back() { content_ = fingerprint_of(temporary_, *work_); }

}  // namespace tw
