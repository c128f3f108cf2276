#include <tickwork/tool/walk.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// Folders that link to each other double the ways through them with each one that is added.
constexpr std::size_t most_repeated_links = 10'000;

class Walker {
public:
    Walker(const Walk& visitor, const Work& work) : visitor_(visitor), work_(work) {}

    struct Subfolder {
        Name name;
        Name real;
        Name link;  ///< The real name of the link that leads to it, if one does.
    };

    void enter(const Subfolder& folder) {
        if (!folder.link.empty() && visitor_.on_link) visitor_.on_link(folder.name, folder.real, FileKind::folder);
        if (visitor_.on_folder && !visitor_.on_folder(folder.name, folder.real)) return;
        if (!folder.link.empty()) count_link(folder.link);
        trail_.push_back(folder.real);
        std::vector<Subfolder> subfolders;
        try {
            list_folder(path_of(folder.real), [&](std::string_view leaf, FileKind kind) {
                work_.check();
                if (is_over_) return;
                if (is_entry_passed_over(leaf, kind == FileKind::folder) && !(visitor_.also && visitor_.also(leaf)))
                    return;
                meet(folder, leaf, kind, subfolders);
            });
        } catch (const FileError& error) {
            if (visitor_.on_unreadable) visitor_.on_unreadable(folder.name, error);
        }
        for (const Subfolder& subfolder : subfolders) {
            if (!is_over_) enter(subfolder);
        }
        trail_.pop_back();
    }

private:
    void meet(const Subfolder& folder, std::string_view leaf, FileKind kind, std::vector<Subfolder>& subfolders) {
        Name name = folder.name.joined(leaf);
        if (kind == FileKind::folder) subfolders.push_back({name, folder.real.joined(leaf)});
        if (kind == FileKind::link) {
            const Name link = folder.real.joined(leaf);
            kind = status_of(link).kind;
            const Name real = kind == FileKind::unreachable ? link : name_of(real_path(path_of(link)));
            const bool leads_back =
                std::ranges::any_of(trail_, [&](const Name& above) { return above.is_within(real); });
            if (kind == FileKind::folder && !leads_back) subfolders.push_back({name, real, link});
            if (kind != FileKind::folder && kind != FileKind::other && visitor_.on_link)
                visitor_.on_link(name, real, kind);
        }
        if (kind == FileKind::file && visitor_.on_file) is_over_ = !visitor_.on_file(std::move(name));
    }

    void count_link(const Name& link) {
        if (followed_.insert(link).second || ++repeats_ <= most_repeated_links) return;
        throw FileError(path_of(link), "this link and others lead to the same folders by over " +
                                           with_commas(most_repeated_links) + " ways: remove or exclude them");
    }

    const Walk& visitor_;
    const Work& work_;
    std::vector<Name> trail_;  ///< The real names of the folders that led here.
    std::set<Name> followed_;
    std::size_t repeats_ = 0;
    bool is_over_ = false;
};

}  // namespace

bool is_side_file(std::string_view name) {
    const std::string_view extension = name.substr(std::min(name.size(), name.rfind('.')));
    return !name.starts_with('.') &&
           std::ranges::any_of(side_extensions, [&](std::string_view side) { return equals_lower(extension, side); });
}

bool is_passed_over(std::string_view name) {
    constexpr auto litter = std::to_array<std::string_view>(
        {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "lost+found", "icon\r"});
    return name.starts_with('.') || name.ends_with('~') || is_side_file(name) ||
           std::ranges::any_of(litter, [&](std::string_view known) { return equals_lower(name, known); });
}

bool is_entry_passed_over(std::string_view name, bool is_folder) {
    return is_passed_over(name) && !(is_folder && is_side_file(name));
}

void walk(const std::filesystem::path& root, const Walk& visitor, const Work& work) {
    Walker(visitor, work).enter({.real = name_of(real_path(root))});
}

}  // namespace tw
