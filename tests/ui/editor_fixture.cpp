#include "editor_fixture.hpp"

#include <algorithm>
#include <cctype>

namespace tw::test {
namespace {

struct ShoutOptions {
    int marks = 1;
    bool quoted = false;
    char ending = '!';
    std::vector<std::string> extra;
};

Task<std::string> text_of(Item& item) {
    const auto bytes = co_await item.stage("Reading", [&](Work& work) { return read_file(item.input(), work); });
    co_return std::string(to_text(*bytes));
}

Task<> shout(Event<> gate, Item& item, const ShoutOptions& options) {
    std::string text = co_await text_of(item);
    if (text == "bad") throw std::runtime_error("100%s bad ## {}");
    if (text == "slow") co_await gate;
    for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
    text.append(options.marks, options.ending);
    for (const std::string& word : options.extra) text += "[" + word + "]";
    co_await item.write(".txt", [&](Sink& sink) { sink.write(options.quoted ? '"' + text + '"' : text); });
}

Task<> lint(Item& item, const NoOptions& /*options*/) {
    const std::string text = co_await text_of(item);
    if (text == "todo") item.add({Finding::Severity::warning, "unfinished", "has a todo"});
    if (text == "bad") item.add({Finding::Severity::error, "broken", "is bad"});
}

Task<> add_totals(Batch& batch, const NoOptions& /*options*/) {
    batch.add(Summary{"Totals", {"folder", "disk bytes"}, {{std::string("in"), std::int64_t{4200}}}});
    co_return;
}

Task<> note(std::vector<std::filesystem::path>& paths, std::filesystem::path path) {
    paths.push_back(std::move(path));
    co_return;
}

}  // namespace

EditorTest::EditorTest() {
    tools.add(ToolOf<ShoutOptions>({.name = "shout", .menu = "Text/Shout", .help = "Shouts.", .extensions = {".txt"}})
                  .option("marks", &ShoutOptions::marks, {.help = "Marks to add.", .min = 0, .max = 9})
                  .option("quoted", &ShoutOptions::quoted, {.help = "Adds quotes."})
                  .choice("ending", &ShoutOptions::ending, {{"bang", '!'}, {"query", '?'}}, {.help = "Which mark."})
                  .option("extra", &ShoutOptions::extra, {.help = "Words to add."})
                  .output(".txt")
                  .each(std::bind_front(shout, gate)));
    tools.add(ToolOf<>({.name = "lint", .menu = "Lint", .help = "Finds fault."}).conclude(add_totals).each(lint));
    std::filesystem::create_directories(project / "in");

    ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
    platform.Platform_ClipboardUserData = &clipboard;
    platform.Platform_SetClipboardTextFn = [](ImGuiContext*, const char* text) {
        *static_cast<std::string*>(ImGui::GetPlatformIO().Platform_ClipboardUserData) = text;
    };
    launch();
}

EditorTest::~EditorTest() {
    shell.reset();
    runner.run();
}

void EditorTest::launch(const std::function<void(ui::ShellOptions&)>& adjust) {
    runner.cancel_all();
    runner.run();
    if (shell) shell->flush_settings();
    ui::ShellOptions options{.desktop = {.home = home.path(),
                                         .working_folder = home.path(),
                                         .sample_folder = project,
                                         .log_folder = home / "logs",
                                         .open_outside = std::bind_front(note, std::ref(opened_outside)),
                                         .export_trace = std::bind_front(note, std::ref(traces))},
                             .settings = ui::load_settings(settings_file)};
    if (adjust) adjust(options);
    shell.emplace(runner, tools, previews, log, std::move(options));
    user.frames(2);
}

void EditorTest::write(const std::filesystem::path& name, std::string_view content) const {
    home.write("game" / name, content);
}

std::string EditorTest::read(const std::filesystem::path& name) const { return home.read("game" / name); }

void EditorTest::open_project() {
    shell->open_project(project);
    user.until([&] { return shell->project() == project; });
}

void EditorTest::menu(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        const std::string path = "Menu/" + std::string(name);
        user.until([&] { return user.find(path) != nullptr && user.find(path)->enabled; });
        user.click(path);
    }
}

void EditorTest::fill_form() {
    open_project();
    menu({"Tools", "Text", "Shout…"});
    user.fill("Form/input", "in");
    user.fill("Form/output", "out");
}

void EditorTest::run_shout() {
    fill_form();
    user.click("Form/Run");
}

int EditorTest::logged(std::string_view words) {
    user.frames();
    return static_cast<int>(std::ranges::count_if(
        log.lines(), [&](const ui::LogLine& line) { return line.text.find(words) != std::string::npos; }));
}

AnyJob EditorTest::start_waiting(const JobOptions& options) {
    return runner.start(options, [gate = gate]() -> Task<> { co_await gate; });
}

}  // namespace tw::test
