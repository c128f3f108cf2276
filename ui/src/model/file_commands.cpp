#include "model/file_commands.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/entries.hpp>
#include <tickwork/tool/command_context.hpp>
#include <tickwork/tool/made_files.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw::ui {
namespace {

namespace fs = std::filesystem;

/// The most that file systems take, less room for a side file's extension.
constexpr std::size_t longest_name = 248;

/// Stages the change of one file. `ending` is what a side file adds to its asset's name, and empty for the asset.
using Stage = std::function<void(Edit& edit, const fs::path& file, std::string_view ending)>;

/// By the name of their asset. Their endings may be in any letter case.
using SideFiles = std::multimap<std::string, std::string>;

SideFiles side_files_in(const Name& folder, const Work& work) {
    SideFiles found;
    list_folder(path_of(folder), [&](std::string_view leaf, FileKind /*kind*/) {
        work.check();
        if (!is_side_file(leaf) || status_of(folder.joined(leaf)).kind != FileKind::file) return;
        const std::size_t dot = leaf.rfind('.');
        found.emplace(leaf.substr(0, dot), leaf.substr(dot));
    });
    return found;
}

/// Windows takes these for devices, whatever follows the first dot.
bool is_device_name(std::string_view name) {
    const std::string stem = ascii_lower(name.substr(0, name.find('.')));
    const bool is_port =
        stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '1' && stem[3] <= '9';
    return is_port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
}

void stage_selection(const CommandRequest& request, Edit& edit, const Stage& stage, const Work& work) {
    MadeFiles made;
    std::map<Name, SideFiles> folders;
    for (const Name& name : request.selection) {
        work.check();
        if (entry_status(name).kind == FileKind::folder && made.output_folder_of(name) == name) {
            throw FileError(path_of(name),
                            "is an output folder, and an edit leaves its records alone: use your file manager");
        }
        stage(edit, path_of(name), {});
        const auto [folder, is_new] = folders.try_emplace(name.parent());
        if (is_new) folder->second = side_files_in(name.parent(), work);
        for (auto [side, end] = folder->second.equal_range(std::string(name.leaf())); side != end; ++side)
            stage(edit, path_of(Name(name.text() + side->second)), side->second);
    }
}

Task<> edit_selection(const Stage& stage, CommandContext& context) {
    const CommandRequest& request = context.request();
    Edit& edit = context.edit(request.command->info.help);
    co_await with_work([&](Work& work) { stage_selection(request, edit, stage, work); });
    co_await context.apply(edit);
}

CommandRef make_command(const char* name, std::string title, Stage stage) {
    const CommandInfo info{.name = name, .menu = name, .help = std::move(title), .selection = SelectionUse::required};
    auto body = [stage = std::move(stage)](CommandContext& context) { return edit_selection(stage, context); };
    return std::make_shared<Command>(CommandOf(info).run(std::move(body))).get();
}

}  // namespace

std::string_view problem_with_name(std::string_view name) {
    if (name.empty()) return "It needs a name.";
    if (name.size() > longest_name) return "That name is too long.";
    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    if (name.find_first_of("/\\<>:\"|?*") != std::string_view::npos || std::ranges::any_of(name, is_control))
        return "A name can't hold any of / \\ < > : \" | ? *";
    if (name.starts_with(' ') || name.ends_with(' ') || name.ends_with('.'))
        return "A name can't start or end with a space, or end with a dot.";
    if (is_device_name(name)) return "Windows can't open a file of that name.";
    return is_passed_over(name) ? "With that name it would be hidden from this pane and from batches." : "";
}

CommandRef rename_command(const Name& file, std::string new_name) {
    std::string title = std::format("Rename {} to {}", file.leaf(), new_name);
    return make_command("rename", std::move(title),
                        [name = std::move(new_name)](Edit& edit, const fs::path& from, std::string_view ending) {
                            edit.rename(from, from.parent_path() / (name + std::string(ending)));
                        });
}

CommandRef delete_command(std::span<const Name> files) {
    const std::string what = files.size() == 1 ? std::string(files.front().leaf()) : counted(files.size(), "item");
    return make_command("delete", "Delete " + what,
                        [](Edit& edit, const fs::path& file, std::string_view /*ending*/) { edit.remove(file); });
}

}  // namespace tw::ui
