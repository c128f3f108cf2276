#include <tickwork/platform/process.hpp>

#include <algorithm>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/platform/user.hpp>

#include "process_tree.hpp"

namespace tw {
namespace {

using Words = std::vector<std::string>;

bool is_among(const std::string& program, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, Name(program).leaf()) != 0;
}

Words usual_editor() {
    for (const char* variable : {"VISUAL", "EDITOR"}) {
        Words words;
        const std::string command = environment_variable(variable).value_or("");
        for (const auto word : std::views::split(command, ' ')) {
            if (!word.empty()) words.emplace_back(word.begin(), word.end());
        }
        if (!words.empty() &&
            !is_among(words.front(), {"vi", "vim", "nvim", "nano", "pico", "ed", "micro", "hx", "joe", "mcedit"}))
            return words;
    }
    return find_program("code", {}).empty() ? Words() : Words{"code"};
}

Words words_for_place(const std::string& program) {
    if (is_among(program, {"code", "codium", "code-insiders", "cursor"})) return {"--goto", "{file}:{line}"};
    if (is_among(program, {"subl", "zed", "zeditor"})) return {"{file}:{line}"};
    if (is_among(program, {"kate", "pycharm", "charm", "clion", "rider"})) return {"--line", "{line}", "{file}"};
    return {"+{line}", "{file}"};
}

}  // namespace

void open_in_text_editor(const std::filesystem::path& file, std::uint32_t line, Words editor) {
    if (editor.empty()) editor = usual_editor();
    if (editor.empty()) return open_with_desktop(file);
    if (std::ranges::none_of(editor,
                             [](const std::string& word) { return word.find("{file}") != std::string::npos; })) {
        std::ranges::copy(words_for_place(editor.front()), std::back_inserter(editor));
    }
    for (std::string& word : editor)
        word = replace_all(replace_all(word, "{line}", std::to_string(std::max(line, 1U))), "{file}", file.string());
    ProcessResult result;
    reap(start_process({.command = editor}, -1), result);
    if (!result.ok()) throw FileError(file, editor.front() + " " + result.describe());
}

}  // namespace tw
