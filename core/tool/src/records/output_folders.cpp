#include "records/output_folders.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <ranges>
#include <sstream>
#include <system_error>

#include <tickwork/platform/folder_lock.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t list_format = 1;

fs::path list_file_of(const fs::path& recipe) {
    return (recipe.parent_path() / own_folder_name / recipe.filename()) += ".outputs";
}

/// The folders from the recipe's own. A list that is missing or damaged has none.
std::set<std::string> read_list(const fs::path& recipe) try {
    Work work;
    const toml::table list = toml::parse(to_text(read_file(list_file_of(recipe), work)));
    std::set<std::string> names;
    const toml::array* folders = list["folders"].as_array();
    if (folders == nullptr || list["format"] != list_format) return names;
    for (const toml::node& folder : *folders) names.insert(folder.value_or(std::string()));
    return names;
} catch (const std::runtime_error&) {
    return {};
}

void write_list(const fs::path& recipe, const std::set<std::string>& names) {
    toml::array folders;
    for (const std::string& name : names) folders.push_back(name);
    std::ostringstream text;
    text << toml::table{{"format", list_format}, {"folders", folders}} << '\n';
    write_whole_file(list_file_of(recipe).replace_filename(".gitignore"), "*\n");
    write_whole_file(list_file_of(recipe), text.str());
}

/// A program that a step runs may itself be Tickwork, writing in the scratch folder that it was given.
Name topmost_lock_of(Name folder) {
    while (folder.has_parent() && folder.leaf() != own_folder_name) folder = folder.parent();
    return folder;
}

}  // namespace

struct OutputFolders::Locks {
    ~Locks() {
        std::error_code not_empty;
        for (const Name& folder : made | std::views::reverse) fs::remove(path_of(folder), not_empty);
    }

    /// A folder must exist to be locked. One that can't be made fails its step later, with the cause.
    void make(const Name& folder) {
        if (status_of(folder).kind != FileKind::absent) return;
        make(folder.parent());
        if (std::error_code error; fs::create_directory(path_of(folder), error)) made.push_back(folder);
    }

    std::vector<FolderLock> held;
    std::vector<Name> made;  ///< Those that are still empty at the end go again.
};

OutputFolders::OutputFolders(std::vector<Wanted> wanted, fs::path recipe)
    : wanted_(std::move(wanted)), recipe_(std::move(recipe)) {}

std::set<Name> OutputFolders::gather() {
    for (const std::string& name : recipe_.empty() ? std::set<std::string>() : read_list(recipe_)) {
        const fs::path given = tidy(recipe_.parent_path() / path_of(name));
        if (!has_records(name_of(given))) continue;
        const Name real = name_of(real_path(given));
        if (std::ranges::count(wanted_, real, &Wanted::real) > 0) continue;
        wanted_.push_back({given, real});
        former_.insert(real);
    }
    std::set<Name> names;
    for (const Wanted& folder : wanted_) {
        if (folder.use != Use::remember) names.insert(folder.real);
    }
    return names;
}

void OutputFolders::look_on(std::span<const std::shared_ptr<OutputFolder>> held) {
    for (const Name& name : gather()) {
        const auto found = std::ranges::find(held, name, &OutputFolder::name);
        folders_.push_back(found != held.end() ? *found : std::make_shared<OutputFolder>(name, nullptr));
    }
}

std::optional<Name> OutputFolders::try_lock() {
    // The run that was in the way may have added to the list.
    const std::set<Name> names = gather();
    const auto locks = std::make_shared<Locks>();
    for (const Wanted& folder : wanted_) {
        if (folder.use == Use::write) locks->make(folder.real);
    }
    std::vector<Name> locked;
    for (const Name& name : names) {
        const bool is_covered = std::ranges::any_of(locked, [&](const Name& above) { return name.is_within(above); });
        if (is_covered || status_of(name).kind != FileKind::folder) continue;
        std::optional<FolderLock> lock = FolderLock::try_take(path_of(name), path_of(topmost_lock_of(name)));
        if (!lock) {
            locks->made.clear();  // The other run may be about to fill them.
            return name;
        }
        locks->held.push_back(std::move(*lock));
        locked.push_back(name);
    }
    for (const Name& name : names) folders_.push_back(std::make_shared<OutputFolder>(name, locks));
    return std::nullopt;
}

std::shared_ptr<OutputFolder> OutputFolders::find(const Name& real) const {
    const auto found = std::ranges::find(folders_, real, &OutputFolder::name);
    return found == folders_.end() ? nullptr : *found;
}

void OutputFolders::remember() const {
    if (recipe_.empty()) return;
    std::set<std::string> names;
    for (const Wanted& folder : wanted_) {
        names.insert(name_of(folder.given.lexically_proximate(recipe_.parent_path())).text());
    }
    try {
        if (names != read_list(recipe_)) write_list(recipe_, names);
    } catch (const FileError&) {
        return;  // A read-only checkout still builds.
    }
}

void OutputFolders::forget(OutputFolder& folder, bool has_other_records) {
    if (!has_other_records) {
        folder.forget();
        std::error_code not_empty;
        const Name project = name_of(real_path(recipe_.parent_path()));
        for (Name name = folder.name(); !project.is_within(name); name = name.parent()) {
            if (!fs::remove(path_of(name), not_empty) || !name.is_within(project)) break;
        }
    }
    std::erase_if(wanted_, [&](const Wanted& known) { return known.real == folder.name(); });
    remember();
}

}  // namespace tw
