#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include <tickwork/tool/process.hpp>
#include <tickwork/tool/tool.hpp>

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

/// The program, and the files that its arguments name, such as a script. A log is the program's to change.
std::vector<fs::path> files_named(const std::vector<std::string>& command, const fs::path& folder) {
    std::vector<fs::path> files;
    const auto add_if_file = [&](const fs::path& name) {
        std::error_code unknown;
        const bool is_file = name.extension() != ".log" && fs::is_regular_file(folder / name, unknown);
        if (is_file) files.push_back(name);
        return is_file;
    };
    if (const char* path = std::getenv("PATH"); path != nullptr && command.front().find('/') == std::string::npos) {
        std::istringstream places(path);
        for (std::string place; std::getline(places, place, ':');) {
            if (add_if_file(fs::path(place) / command.front())) break;
        }
    }
    for (const std::string& word : command) {
        if (!add_if_file(word) && word.starts_with('-')) add_if_file(word.substr(word.find('=') + 1));
    }
    return files;
}

void check_output(Item& item, const fs::path& output, const std::string& program) {
    if (!fs::is_regular_file(output)) throw std::runtime_error(program + " ended well, but wrote no file to {out}");
    for (const auto& entry : fs::directory_iterator(output.parent_path())) {
        if (entry.path() != output)
            item.note(entry.path().filename().string() + ", written beside {out}, was not kept");
    }
}

Task<> run_command(Item& item, const CommandOptions& options) {
    const std::string& program = options.command.front();
    const fs::path output = co_await item.scratch_file(extension_for(options, item.input().string()));
    co_await item.stage("Preparing", [&](Work&) {
        for (const fs::path& file : files_named(options.command, item.working_folder())) item.depends_on(file);
    });

    ProcessOptions process{.folder = item.working_folder()};
    for (const std::string& word : options.command) process.command.push_back(filled(word, item.input(), output));
    if (options.timeout) process.timeout = std::chrono::ceil<Duration>(std::chrono::duration<double>(*options.timeout));
    (co_await this_job()).set_status("Running " + fs::path(program).filename().string());
    try {
        const ProcessResult result = co_await run_process(std::move(process));
        item.log(result.output);
        if (!result.ok()) throw std::runtime_error(program + " " + result.describe());
    } catch (const ProcessTimeout& timeout) {
        item.log(timeout.output());
        throw;
    }

    co_await item.stage("Checking", [&](Work&) { check_output(item, output, program); });
    co_await item.keep(output);
}

}  // namespace

Tool run_command_tool() {
    return ToolOf<CommandOptions>({.name = "run-command",
                                   .menu = "Other/Run a command",
                                   .help = "Runs any program once for each file, and keeps the file that it writes.",
                                   .runs_programs = true})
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
