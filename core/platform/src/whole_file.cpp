#include <tickwork/platform/whole_file.hpp>

#include <format>
#include <random>
#include <system_error>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// A name, starting with `prefix`, that no other run will choose.
std::string unique_name(std::string_view prefix) {
    std::random_device random;
    return std::format("{}{:08x}{:08x}", prefix, random(), random());
}

}  // namespace

void write_whole_file(const fs::path& file, const std::function<void(Sink&)>& writer) {
    // With the output sent to a log, /dev/stdout leads to a regular file, which must not be replaced.
    if (Descriptor stream = standard_stream_at(file)) {
        FileSink sink(std::move(stream), file);
        writer(sink);
        return;
    }
    std::error_code error;
    const fs::file_status existing = fs::status(file, error);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        FileSink sink(file, file);
        writer(sink);
        return;
    }

    const fs::path target = fs::exists(existing) ? fs::canonical(file) : fs::absolute(file);
    make_folders(target.parent_path(), file);
    const fs::path temporary = target.parent_path() / unique_name(".tickwork-");
    try {
        FileSink sink(temporary, file);
        if (fs::exists(existing)) fs::permissions(temporary, existing.permissions(), error);
        writer(sink);
        sink.sync();
        sink.close();
        fs::rename(temporary, target, error);
        if (error) throw FileError(file, "can't be written: " + error.message());
    } catch (...) {
        fs::remove(temporary, error);
        throw;
    }
}

void write_whole_file(const fs::path& file, std::string_view text) {
    write_whole_file(file, [&](Sink& sink) { sink.write(text); });
}

void make_folders(const fs::path& folder, const fs::path& shown) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw FileError(shown, "can't be written: " + error.message());
}

ScratchFolder::ScratchFolder(const fs::path& parent, std::string_view prefix) : path_(parent / unique_name(prefix)) {
    make_folders(path_, parent);
}

ScratchFolder::ScratchFolder() : ScratchFolder(fs::temp_directory_path(), "tickwork-") {
    fs::permissions(path_, fs::perms::owner_all);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    // Most are empty by now, and then one call will do.
    if (!path_.empty() && !fs::remove(path_, ignored)) fs::remove_all(path_, ignored);
}

}  // namespace tw
