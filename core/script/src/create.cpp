#include <tickwork/script/scripts.hpp>

#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/whole_file.hpp>

#include "interpreter.hpp"
#include "search.hpp"

namespace tw {

namespace fs = std::filesystem;

fs::path create_script(const fs::path& folder, ScriptEntry::Kind kind) {
    Work work;
    const std::string_view word = to_string(kind);
    const std::vector<std::uint8_t> bytes =
        read_file(script::script_data_folder() / std::format("scripts/_templates/my_{}.py", word), work);
    const std::string name = std::format("my_{}", word);
    const std::string title = std::format("\"My {}", word);
    for (int number = 1;; ++number) {
        const std::string suffix = number == 1 ? "" : std::format("_{}", number);
        fs::path file = folder / std::format("{}{}.py", name, suffix);
        if (status_of(name_of(file)).kind != FileKind::absent || is_link(name_of(file))) continue;
        write_whole_file(file, replace_all(replace_all(to_text(bytes), name, name + suffix), title,
                                           title + replace_all(suffix, "_", " ")));
        return file;
    }
}

void add_completion(const fs::path& folder) {
    constexpr std::string_view ignore_all = "# Tickwork keeps this copy of its package for text editors.\n*\n";
    const fs::path copy = folder / script::package_name;
    Work work;
    const bool is_ours = fs::exists(copy / ".gitignore") && to_text(read_file(copy / ".gitignore", work)) == ignore_all;
    if (is_link(name_of(copy)) || (fs::exists(copy) && !is_ours))
        throw FileError(copy, "is in the way, and Tickwork didn't write it");
    if (!is_ours) write_whole_file(copy / ".gitignore", ignore_all);
    for (const fs::directory_entry& entry :
         fs::directory_iterator(script::script_data_folder() / "python" / script::package_name)) {
        if (!entry.is_regular_file()) continue;
        // Someone else's project may have put a link there, which a write would go through.
        fs::remove(copy / entry.path().filename());
        write_whole_file(copy / entry.path().filename(), to_text(read_file(entry.path(), work)));
    }
}

}  // namespace tw
