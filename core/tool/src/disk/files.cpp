#include <tickwork/tool/files.hpp>

#include <algorithm>
#include <array>
#include <locale>
#include <system_error>

#include <tickwork/base/text.hpp>

#include "disk/disk.hpp"

namespace tw {

namespace fs = std::filesystem;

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
    fs::create_directories(target.parent_path(), error);
    if (error) throw FileError(file, "can't be written: " + error.message());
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

bool is_passed_over(std::string_view name) {
    constexpr auto litter = std::to_array<std::string_view>(
        {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "lost+found", "icon\r"});
    const auto is = [](std::string_view text, std::string_view lower) {
        return text.size() == lower.size() && ascii_lower(text) == lower;
    };
    const std::string_view extension = name.substr(std::min(name.size(), name.rfind('.')));
    return name.starts_with('.') || name.ends_with('~') || is(extension, ".meta") ||
           std::ranges::any_of(litter, [&](std::string_view known) { return is(name, known); });
}

std::string fold_case(std::string_view name) {
    if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return ascii_lower(name);
    static const std::locale unicode("C.UTF-8");
    try {
        std::u32string letters = fs::path(name).u32string();
        for (char32_t& letter : letters) {
            letter = std::tolower(std::toupper(static_cast<wchar_t>(letter), unicode), unicode);
        }
        return fs::path(letters).string();
    } catch (const std::system_error&) {
        return ascii_lower(name);  // It isn't UTF-8.
    }
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const auto rest = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first;
    return !folder.empty() && (rest == folder.end() || rest->empty());
}

}  // namespace tw
