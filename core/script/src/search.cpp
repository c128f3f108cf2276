#include "search.hpp"

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw::script {

ScriptFolder find_scripts(const std::filesystem::path& folder, Work& work) {
    const Name root = name_of(folder);
    ScriptFolder found{.folders = {root}};
    if (status_of(root).kind != FileKind::folder) return found;
    std::vector<Name> modules;
    const auto on_folder = [&](const Name& name, const Name& real) {
        const bool is_environment = status_of(real.joined("pyvenv.cfg")).kind == FileKind::file;
        if (name.text() == package_name || name.leaf() == "__pycache__" || is_environment) return false;
        if (!name.empty()) found.folders.push_back(root / name);
        return true;
    };
    const auto on_file = [&](Name name) {
        if (equals_lower(name.extension(), ".py")) modules.push_back(std::move(name));
        return true;
    };
    walk(folder, {on_folder, on_file}, work);
    std::ranges::sort(modules);

    Hasher names;
    Hasher stamps;
    for (const Name& name : modules) {
        const Stamp stamp = status_of(root / name).stamp;
        names.add(to_bytes(name.text() + '\n'));
        stamps.add(to_bytes(std::format("{} {} {}\n", stamp.size, stamp.modified, stamp.changed)));
        if (std::ranges::any_of(name.parts(), [](std::string_view part) { return part.starts_with('_'); })) continue;
        FoundScript script{path_of(root / name)};
        try {
            script.text = to_text(read_file(script.file, work));
        } catch (const FileError&) {
            script.text.clear();  // Its listing says why.
        }
        if (name.parent().empty() || script.text.find(package_name) != std::string::npos)
            found.scripts.push_back(std::move(script));
    }
    found.module_names = names.digest().hex();
    found.module_stamps = stamps.digest().hex();
    return found;
}

bool mentions(std::string_view text, std::span<const std::string> names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
        return text.find(replace_all(name, "-", "_")) != std::string_view::npos;
    });
}

}  // namespace tw::script
