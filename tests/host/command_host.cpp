// A host with commands and tools that use every part of the API, for tests/e2e/test_commands.py.

#include <csignal>
#include <filesystem>
#include <functional>
#include <ranges>
#include <string>

#include <tickwork/host/host.hpp>
#include <tickwork/ui/widgets.hpp>

namespace {

namespace fs = std::filesystem;

/// Calls `report` with a finding for each line that holds "TODO" or "FIXME".
void find_marks(const fs::path& file, const std::function<void(tw::Finding)>& report) {
    tw::Work work;
    const auto bytes = tw::read_file(file, work);
    std::size_t number = 0;
    for (const auto part : std::views::split(tw::to_text(bytes), '\n')) {
        const std::string_view line(part.begin(), part.end());
        ++number;
        if (line.starts_with("TODO")) report({.kind = "todo", .message = std::string(line), .line = number});
        if (line.starts_with("FIXME")) report({tw::Finding::Severity::error, "fixme", std::string(line), number});
    }
}

tw::Task<> list_marks(tw::CommandContext& context) {
    const auto files = co_await context.files("*.txt");
    co_await context.for_each_file(files, [&](const fs::path& file) {
        find_marks(file, [&](tw::Finding finding) { context.add(file, std::move(finding)); });
    });
}

tw::Task<> tidy_up(tw::CommandContext& context) {
    std::vector<std::string> folders{"old", "attic"};
    const std::string folder = folders[co_await tw::ask("Where to?", folders, 1)];
    const bool deletes = co_await context.confirm("Delete the logs too?");
    tw::Edit& edit = context.edit("Tidy up");
    co_await tw::on_worker([&] {
        edit.rename("a.txt", folder + "/a.txt");
        edit.write_text(folder + "/README", "Old files.\n");
        if (deletes) edit.remove("logs");
    });
    if (co_await context.apply(edit)) context.reveal(folder + "/a.txt");
}

struct StampOptions {
    fs::path stamp;
};

tw::Task<> stamp(tw::Item& item, const StampOptions& options) {
    co_await item.stage("Stamping", [&](tw::Work& work) {
        if (item.input().stem() == "crash") work.for_range(8, [](std::size_t) { std::raise(SIGSEGV); });
        find_marks(item.input(), [&](tw::Finding finding) { item.add(std::move(finding)); });
    });
    item.detail("letters", item.input().filename().string().size());
    co_await item.write(".txt", [&](tw::Sink& sink, tw::Work& work) {
        if (!fs::is_directory(options.stamp)) return sink.write(tw::read_file(options.stamp, work));
        sink.write(std::to_string(std::ranges::distance(fs::recursive_directory_iterator(options.stamp))));
    });
}

void draw_panel(tw::EditorContext& editor) {
    for (const fs::path& path : editor.selection()) tw::ui::text("Chosen: " + path.filename().string());
    if (tw::ui::button("Find marks")) editor.start("list-marks", {});
}

}  // namespace

int main(int argc, char** argv) {
    tw::Host host;
    host.commands.add(tw::CommandOf({.name = "list-marks", .menu = "Text/List marks", .help = "Finds TODO and FIXME."})
                          .run(list_marks));
    host.commands.add(
        tw::CommandOf(
            {.name = "tidy-up", .menu = "Tidy up", .help = "Moves old files.", .selection = tw::SelectionUse::none})
            .run(tidy_up));
    host.tools.add(
        tw::ToolOf<StampOptions>({.name = "stamp", .menu = "Text/Stamp", .help = "Stamps.", .extensions = {".txt"}})
            .option("stamp", &StampOptions::stamp, {.help = "What to stamp with.", .required = true})
            .output(".txt")
            .each(stamp));
    host.panels.push_back({.title = "Inspector", .draw = draw_panel, .is_beside_assets = true});
    return host.run(argc, argv);
}
