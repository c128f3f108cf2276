#include "thumbnail_store.hpp"

#include <algorithm>
#include <format>
#include <iomanip>
#include <locale>
#include <random>
#include <sstream>
#include <string>
#include <system_error>

#include <tickwork/platform/entries.hpp>
#include <tickwork/platform/whole_file.hpp>

// A file is a line with the format's version, the key and a checksum of all the rest; a line of numbers; a line for
// each file of the basis; and the pixels. No write is synced, since the checksum finds what a power cut leaves.

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".thumbnail";
constexpr std::uint64_t block_size = 4096;

std::uint64_t size_on_disk(std::uint64_t bytes) { return (bytes / block_size + 1) * block_size; }

std::string first_line(const Digest& key, std::string_view body) {
    return std::format("tickwork-thumbnail 1 {} {}\n", key.hex(), digest_of(to_bytes(body)).hex());
}

std::string encode(const StoredThumbnail& thumbnail) {
    const auto& [image, basis] = thumbnail;
    std::ostringstream body;
    body << std::format("{} {} {} {} {}\n", image.width(), image.height(), basis.evidence.low, basis.evidence.high,
                        basis.files.size());
    for (const auto& [name, status] : basis.files) {
        const Stamp& stamp = status.stamp;
        body << std::format("{} {} {} {} {} ", static_cast<int>(status.kind), stamp.size, stamp.inode, stamp.modified,
                            stamp.changed)
             << std::quoted(name.text()) << '\n';
    }
    body << to_text(image.bytes());
    return std::move(body).str();
}

std::optional<StoredThumbnail> decode(std::string_view body) {
    std::istringstream words{std::string(body)};
    words.imbue(std::locale::classic());
    StoredThumbnail thumbnail;
    ThumbnailBasis& basis = thumbnail.basis;
    std::uint16_t width = 0, height = 0;
    std::size_t count = 0;
    words >> width >> height >> basis.evidence.low >> basis.evidence.high >> count;
    while (words && basis.files.size() < count) {
        int kind = 0;
        Stamp stamp;
        std::string name;
        words >> kind >> stamp.size >> stamp.inode >> stamp.modified >> stamp.changed >> std::quoted(name);
        basis.files.push_back({std::move(name), {static_cast<FileKind>(kind), stamp}});
    }
    if (words.get() != '\n' || count == 0) return std::nullopt;
    const std::string_view pixels = body.substr(static_cast<std::size_t>(words.tellg()));
    if (pixels.size() != std::size_t{4} * width * height) return std::nullopt;
    if (pixels.empty()) return thumbnail;
    thumbnail.image = Image(width, height, 4);
    std::ranges::copy(to_bytes(pixels), thumbnail.image.bytes().begin());
    return thumbnail;
}

}  // namespace

ThumbnailStore::ThumbnailStore(const fs::path& folder, std::uint64_t limit) : folder_(name_of(folder)), limit_(limit) {}

Name ThumbnailStore::file_of(const Digest& key) const { return folder_.joined(key.hex() + std::string(extension)); }

std::optional<StoredThumbnail> ThumbnailStore::read(const Digest& key, Work& work) const try {
    const Name file = file_of(key);
    const FileStatus status = status_of(file);
    if (status.kind != FileKind::file || status.stamp.size > allowance()) return std::nullopt;
    const std::vector<std::uint8_t> bytes = read_file(path_of(file), work);
    const std::string_view content = to_text(bytes);
    const std::size_t body_start = content.find('\n') + 1;
    const std::string_view body = content.substr(body_start);
    if (content.substr(0, body_start) != first_line(key, body)) return std::nullopt;
    touch(file);
    return decode(body);
} catch (const FileError&) {
    return std::nullopt;
}

void ThumbnailStore::write(const Digest& key, const StoredThumbnail& thumbnail, const Work& work) {
    const std::string body = encode(thumbnail);
    const std::string content = first_line(key, body) + body;
    if (size_on_disk(content.size()) > allowance()) return;
    // One that a kill leaves behind is evicted in its turn, as any other.
    std::random_device random;
    const auto number = [&] { return std::uint64_t{random()} << 32 | random(); };
    const Name temporary = file_of({number(), number()});
    try {
        if (status_of(folder_).kind == FileKind::absent) {
            make_folders(path_of(folder_), path_of(folder_));
            std::error_code ignored;
            // They may show files that others can't read.
            fs::permissions(path_of(folder_), fs::perms::owner_all, ignored);
        }
        make_room(size_on_disk(content.size()), work);
        FileSink sink(path_of(temporary), path_of(temporary));
        sink.write(content);
        sink.close();
        touch(temporary);
        replace_file(temporary, file_of(key));
    } catch (const FileError&) {
        std::error_code ignored;
        fs::remove(path_of(temporary), ignored);
    }
}

void ThumbnailStore::make_room(std::uint64_t bytes, const Work& work) {
    const std::scoped_lock lock(mutex_);
    if (bytes > allowance_left_) {
        evict(work);
        allowance_left_ = allowance();
    }
    allowance_left_ -= bytes;
}

void ThumbnailStore::evict(const Work& work) const {
    struct Kept {
        std::string leaf;
        Stamp stamp;
    };
    const Folder folder(path_of(folder_));
    std::vector<Kept> files;
    list_folder(folder.path(), [&](std::string_view leaf, FileKind kind) {
        work.check();
        if (kind == FileKind::file && leaf.ends_with(extension))
            files.push_back({std::string(leaf), folder.status(Name(leaf)).stamp});
    });
    std::ranges::sort(files, std::greater(), [](const Kept& file) { return file.stamp.modified; });
    std::uint64_t total = 0;
    for (const Kept& file : files) {
        work.check();
        total += size_on_disk(file.stamp.size);
        std::error_code gone;
        if (total > limit_ - 2 * allowance()) fs::remove(folder.path() / file.leaf, gone);
    }
}

}  // namespace tw
