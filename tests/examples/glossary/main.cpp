// A tool that works on editor state. Only the UI thread may touch that, so the work is sliced there, not sent to a
// worker, and the panel reads the state without a lock.

#include <imgui.h>
#include <spdlog/spdlog.h>

#include <map>
#include <ranges>

#include <tickwork/host/host.hpp>

struct Glossary {
    std::map<std::string, int> uses;
    std::size_t announced = 0;
};

tw::Task<> collect_words(tw::Item& item, Glossary& glossary) {
    auto bytes = co_await item.stage("Reading", [&](tw::Work& work) { return tw::read_file(item.input(), work); });
    auto bar = co_await tw::progress(bytes->size(), "bytes");
    int words = 0;
    for (const auto word : std::views::split(tw::to_text(*bytes), ' ')) {
        ++glossary.uses[std::string(word.begin(), word.end())];
        ++words;
        bar.advance(word.size() + 1);
        co_await tw::slice();
    }
    item.detail("words", words);
}

void draw_glossary(const Glossary& glossary) {
    ImGui::Text("%zu different words", glossary.uses.size());
    for (const auto& [word, uses] : glossary.uses | std::views::take(50)) ImGui::Text("%6d  %s", uses, word.c_str());
}

int main(int argc, char** argv) {
    Glossary glossary;
    tw::Host host;
    const tw::ToolInfo info{
        .name = "collect-words", .menu = "Text/Collect words", .help = "Fills the glossary.", .extensions = {".txt"}};
    host.tools.add(tw::ToolOf(info).each([&](tw::Item& item, tw::NoOptions) { return collect_words(item, glossary); }));
    host.panels.push_back({"Glossary", [&](tw::EditorContext&) { draw_glossary(glossary); }});
    host.updates.emplace_back([&](tw::EditorContext&) {
        if (glossary.uses.size() < glossary.announced + 1000) return;
        glossary.announced = glossary.uses.size();
        spdlog::info("The glossary has grown to {} words", glossary.announced);
    });
    return host.run(argc, argv);
}
