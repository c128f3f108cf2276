#include <tickwork/base/text.hpp>
#include <tickwork/host/host.hpp>

struct Options {
    std::string from;
    std::string to;
};

tw::Task<> retarget(tw::CommandContext& context, const Options& options) {
    const auto files = co_await context.selection();
    tw::Edit& edit = context.edit("Retarget " + options.from);
    co_await context.for_each_file(files, [&](const std::filesystem::path& file) {
        edit.write_text(file, tw::replace_all(edit.read_text(file), options.from, options.to));
    });
    co_await context.apply(edit);
}

int main(int argc, char** argv) {
    const tw::CommandInfo info{.name = "retarget",
                               .menu = "Scenes/Retarget",
                               .help = "Replaces a path in the selected scenes and materials.",
                               .shortcut = "Ctrl+Shift+M",
                               .extensions = {".tscn", ".tres", ".mtl"},
                               .selection = tw::SelectionUse::required};
    tw::Host host;
    tw::add_builtin_tools(host);
    host.commands.add(tw::CommandOf<Options>(info)
                          .option("from", &Options::from, {.help = "The old path.", .required = true})
                          .option("to", &Options::to, {.help = "The new path.", .required = true})
                          .run(retarget));
    return host.run(argc, argv);
}
