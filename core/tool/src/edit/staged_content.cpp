#include "edit/staged_content.hpp"

#include <string>
#include <system_error>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

constexpr std::uint64_t most_bytes_in_memory = 64'000'000;

}  // namespace

std::vector<std::uint8_t> StagedContent::read(Work& work) const {
    if (file.empty()) return bytes;
    std::vector<std::uint8_t> stored = read_file(file, work);
    if (digest_of(stored) != digest) throw FileError(file, "was changed by another program");
    return stored;
}

std::shared_ptr<const StagedContent> ContentStore::keep(Bytes bytes) {
    const auto drop = [this](const StagedContent* dropped) {
        bytes_in_memory_ -= dropped->bytes.size();
        if (std::error_code ignored; !dropped->file.empty()) std::filesystem::remove(dropped->file, ignored);
        delete dropped;
    };
    const std::shared_ptr<StagedContent> content(new StagedContent{bytes.size(), digest_of(bytes)}, drop);
    if (bytes_in_memory_ + bytes.size() <= most_bytes_in_memory) {
        content->bytes.assign(bytes.begin(), bytes.end());
        bytes_in_memory_ += bytes.size();
    } else {
        content->file = new_file();
        FileSink sink(content->file, content->file);
        sink.write(bytes);
        sink.close();
    }
    return content;
}

std::filesystem::path ContentStore::new_file() {
    const std::scoped_lock lock(mutex_);
    try {
        if (!folder_) folder_.emplace();
    } catch (const std::filesystem::filesystem_error& error) {
        throw FileError(error.path1(), "can't hold temporary files: " + error.code().message());
    }
    return folder_->path() / std::to_string(files_++);
}

}  // namespace tw
