#include "browser_fixture.hpp"

namespace tw::test {
namespace {

struct ShrinkOptions {
    int side = 16;
};

Task<> shrink(Item& item, const ShrinkOptions& options) {
    if (options.side == 13) throw FileError(item.input(), "13 is too odd a side");
    const std::string side = std::to_string(options.side);
    co_await item.write(".dds", [&](Sink& sink) { sink.write(side + " " + side); });
}

Task<> do_nothing(Item& /*item*/, const NoOptions& /*options*/) { co_return; }

}  // namespace

BrowserTest::BrowserTest(ImVec2 size)
    : browser(runner, engine, tools, previews,
              {.open_form = [this](BatchRequest request) { form = std::move(request); }}),
      ui(runner, Driver::in_window([this] {
             instead ? instead() : browser.draw();
             browser.end_frame();
         }),
         size) {
    tools.add(ToolOf<ShrinkOptions>({.name = "shrink",
                                     .menu = "Shrink",
                                     .help = "Shrinks.",
                                     .extensions = {".png"},
                                     .is_safe_to_preview = true})
                  .option("side", &ShrinkOptions::side, {.help = "The new side."})
                  .output(".dds")
                  .each(shrink));
    tools.add(ToolOf<>({.name = "level", .menu = "Level", .help = "Levels.", .extensions = {".wav"}})
                  .output(".wav")
                  .each(do_nothing));
    tools.add(ToolOf<>({.name = "copy", .menu = "Copy", .help = "Copies."}).output(".copy").each(do_nothing));
}

void BrowserTest::add_images(const std::vector<std::string>& names) const {
    for (const std::string& name : names) project.write(name, "64 64");
}

void BrowserTest::add_numbered_images(int count) const {
    for (int number = 0; number < count; ++number) add_images({std::to_string(number) + ".png"});
}

void BrowserTest::open() {
    browser.open(project.path());
    ui.until_shown(" item");
}

std::vector<std::string> BrowserTest::files() {
    // Each file's own widgets come first, in a group of its name, and then its cell.
    std::vector<std::string> names;
    const auto& widgets = ui.context().widgets();
    for (std::size_t index = 1; index < widgets.size(); ++index) {
        const std::string& path = widgets[index].path;
        if (widgets[index - 1].path.starts_with(path + "/")) names.push_back(path.substr(path.find('/') + 1));
    }
    return names;
}

void BrowserTest::until_files(const std::vector<std::string>& names) {
    ui.until([&] { return files() == names; });
}

BatchRequest BrowserTest::opened_form() {
    ui.until([&] { return form.has_value(); });
    return *std::exchange(form, std::nullopt);
}

}  // namespace tw::test
