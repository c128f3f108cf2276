#include <algorithm>
#include <stdexcept>
#include <system_error>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/process.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/command_words.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct CommandOptions {
    std::vector<std::string> command;
    std::optional<std::string> extension;
    std::optional<double> timeout;
};

void check(const CommandOptions& options) {
    if (options.command.empty() || options.command.front().empty()) {
        throw UsageError("the command is missing: give a program and its arguments, with {in} and {out}");
    }
    const auto names_output = [](const std::string& word) { return word.find("{out}") != std::string::npos; };
    if (std::ranges::none_of(options.command, names_output)) {
        throw UsageError(
            "the command has no {out}, so it could only change its input: have it write its result to {out}");
    }
    if (options.extension.value_or("").find('/') != std::string::npos) throw UsageError("ext can't hold a slash");
}

std::string extension_for(const CommandOptions& options, const std::string& input) {
    if (!options.extension) return fs::path(input).extension().string();
    const std::string& given = *options.extension;
    return given.empty() || given.find_first_of("._-") == 0 ? given : "." + given;
}

/// Fills in the placeholders in one pass, so that a file named "{out}" stays a name.
std::string filled(std::string_view word, const fs::path& input, const fs::path& output) {
    std::string text;
    while (!word.empty()) {
        const bool is_input = word.starts_with("{in}");
        if (is_input || word.starts_with("{out}")) {
            text += (is_input ? input : output).string();
            word.remove_prefix(word.find('}') + 1);
        } else {
            text += word.front();
            word.remove_prefix(1);
        }
    }
    return text;
}

/// Files that the command may read or may write, with what they were before it ran.
struct Mentions {
    std::vector<std::pair<fs::path, FileStatus>> present;
    std::vector<fs::path> missing;
};

FileStatus status_in(const Item& item, const fs::path& file) {
    return status_of(name_of(item.working_folder() / file));
}

Mentions depend_on_words(Item& item, const std::vector<std::string>& command) {
    const CommandWords words = read_command_words(command, item.working_folder());
    for (const std::string& program : words.programs) item.depends_on_program(program);
    for (const fs::path& file : words.files) item.depends_on(file);
    Mentions mentions{.missing = words.missing_files};
    for (const fs::path& file : words.mentioned_files) mentions.present.emplace_back(file, status_in(item, file));
    return mentions;
}

/// A file that changed while the program ran is one that it writes to. A missing one may be why it failed, which a
/// watch needs to know.
void depend_on_unchanged(Item& item, const Mentions& mentions, bool has_failed) {
    for (const auto& [file, before] : mentions.present) {
        if (status_in(item, file) == before) item.depends_on(file);
    }
    for (const fs::path& file : mentions.missing) {
        if (has_failed && status_in(item, file).kind == FileKind::absent) item.depends_on(file);
    }
}

void check_output(const fs::path& output, const std::string& program) {
    const fs::recursive_directory_iterator written(output.parent_path());
    if (std::ranges::none_of(written, [](const auto& entry) { return entry.is_regular_file(); })) {
        throw std::runtime_error(program + " ended well, but wrote no file to {out}");
    }
}

Task<> run_command(Item& item, const CommandOptions& options) {
    const std::string& program = options.command.front();
    const fs::path output = co_await item.scratch_file(extension_for(options, item.input().string()));
    const auto mentions =
        co_await item.stage("Preparing", [&](Work&) { return depend_on_words(item, options.command); });

    ProcessOptions process{.folder = item.working_folder()};
    for (const std::string& word : options.command) process.command.push_back(filled(word, item.input(), output));
    if (options.timeout) process.timeout = std::chrono::ceil<Duration>(std::chrono::duration<double>(*options.timeout));
    (co_await this_job()).set_status("Running " + fs::path(program).filename().string());
    ProcessResult result;
    try {
        result = co_await run_process(std::move(process));
        item.log(result.output);
    } catch (const ProcessTimeout& timeout) {
        item.log(timeout.output());
        throw;
    }

    co_await item.stage("Checking", [&](Work&) {
        depend_on_unchanged(item, mentions, !result.ok());
        if (!result.ok()) throw std::runtime_error(program + " " + result.describe());
        check_output(output, program);
    });
    co_await item.keep(output.parent_path());
}

}  // namespace

Tool run_command_tool() {
    return ToolOf<CommandOptions>({.name = "run-command",
                                   .menu = "Other/Run a command",
                                   .help = "Runs any program once for each file, and keeps the files that it writes.",
                                   .runs_programs = true,
                                   .libraries = "none"})
        .option("command", &CommandOptions::command,
                {.help = "The program and its arguments. {in} is the input file, and {out} the file to write.",
                 .trailing = true})
        .option(
            "ext", &CommandOptions::extension,
            {.help = "The outputs' extension, such as .glb. Without it, each keeps its input's.", .label = "Extension"})
        .option(
            "timeout", &CommandOptions::timeout,
            {.help = "Fails a file whose program runs for longer than this.", .units = "s", .min = 0.001, .max = 1e6})
        .check(check)
        .output(extension_for)
        .each(run_command);
}

}  // namespace tw
