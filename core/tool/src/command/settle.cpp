#include <tickwork/tool/undo.hpp>

#include <set>

#include <tickwork/platform/files.hpp>

namespace tw {

std::vector<std::string> settle_edits_around(const std::vector<std::filesystem::path>& paths, Work& work) {
    std::set<Name> folders;
    for (const std::filesystem::path& path : paths) {
        Name name = name_of(real_path(path));
        while (name.has_parent() && folders.insert(name).second) name = name.parent();
    }
    std::vector<std::string> notes;
    for (const Name& folder : folders) {
        if (const auto settled = settle_edits(path_of(folder), work)) notes.push_back(settled->describe());
    }
    return notes;
}

}  // namespace tw
