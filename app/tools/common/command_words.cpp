#include "command_words.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <system_error>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/process.hpp>
#include <tickwork/platform/user.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr auto script_extensions = std::to_array<std::string_view>(
    {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".lua", ".gd", ".awk", ".jar", ".ps1", ".mel"});

struct Token {
    std::string text;
    char after = 0;  ///< The last sign that came before it, other than a space; 0 for none.
};

/// Splits as a shell would, and also at the signs that other languages put around a file's name.
std::vector<Token> tokens_of(std::string_view text) {
    constexpr std::string_view signs = ";|&<>()`=,[]\n";
    std::vector<Token> tokens;
    Token token{.after = ';'};
    char quote = 0;
    for (std::size_t index = 0; index <= text.size(); ++index) {
        const char letter = index < text.size() ? text[index] : ' ';
        const bool is_sign = signs.find(letter) != std::string_view::npos;
        if (letter == '\\' && quote != '\'' && index + 1 < text.size()) {
            token.text += text[++index];
        } else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
            quote = quote == 0 ? letter : '\0';
        } else if (index < text.size() &&
                   (quote != 0 || !(is_sign || std::isspace(static_cast<unsigned char>(letter)) != 0))) {
            token.text += letter;
        } else {
            if (!token.text.empty()) tokens.push_back(std::exchange(token, {}));
            if (is_sign) token.after = letter;
        }
    }
    return tokens;
}

fs::path without_shell_start(const std::string& word) {
    for (const std::string_view start : {"$PWD/", "${PWD}/", "$(pwd)/"}) {
        if (word.starts_with(start)) return word.substr(start.size());
    }
    for (const std::string_view start : {"~/", "$HOME/", "${HOME}/"}) {
        if (word.starts_with(start)) return user_folders().home / word.substr(start.size());
    }
    return word;
}

class WordReader {
public:
    explicit WordReader(fs::path folder) : folder_(std::move(folder)) {}

    void read_argument(const std::string& word) {
        if (is_file(word)) {
            words.files.emplace_back(word);
        } else if (const std::string value = word.substr(word.find('=') + 1); word.starts_with('-') && is_file(value)) {
            words.files.emplace_back(value);
        } else {
            read_inside(word);
        }
    }

    CommandWords words;

private:
    [[nodiscard]] bool is_file(const fs::path& name) const {
        std::error_code unknown;
        return name.extension() != ".log" && fs::is_regular_file(folder_ / name, unknown);
    }

    void read_inside(const std::string& word) {
        const std::vector<Token> tokens = tokens_of(word);
        for (std::size_t index = 0; index < tokens.size(); ++index) {
            const auto& [text, after] = tokens[index];
            if (after == '>') continue;
            if (index > 0 && tokens[index - 1].text == "cd") bases_.push_back(bases_.back() / text);
            const bool begins_command =
                tokens.size() > 1 && std::string_view(";|&(`\n").find(after) != std::string_view::npos;
            if (begins_command && !fs::path(text).has_parent_path() && !find_program(text, folder_).empty())
                words.programs.push_back(text);
            if (!add_if_file(without_shell_start(text), begins_command) && text.size() < word.size()) read_inside(text);
        }
    }

    bool add_if_file(const fs::path& name, bool is_run) {
        const bool is_script =
            is_run || std::ranges::count(script_extensions, ascii_lower(name.extension().string())) > 0;
        bool is_found = false;
        for (const fs::path& base : bases_) {
            if (!is_file(base / name)) continue;
            (is_script ? words.files : words.mentioned_files).push_back(base / name);
            is_found = true;
        }
        const bool looks_like_file = name.has_extension() && name.extension() != ".log" &&
                                     name.string().find_first_of("{$ ") == std::string::npos;
        if (!is_found && looks_like_file) words.missing_files.push_back(bases_.back() / name);
        return is_found;
    }

    fs::path folder_;
    std::vector<fs::path> bases_{""};  ///< The folder, and each that a `cd` has led to.
};

}  // namespace

CommandWords read_command_words(const std::vector<std::string>& command, const fs::path& folder) {
    WordReader reader(folder);
    reader.words.programs.push_back(command.front());
    for (std::size_t index = 1; index < command.size(); ++index) reader.read_argument(command[index]);
    return std::move(reader.words);
}

}  // namespace tw
