#include "terminal/arguments.hpp"

#include <algorithm>
#include <format>
#include <system_error>

#include <CLI/CLI.hpp>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/platform/machine.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/undo.hpp>

#include "catalogs.hpp"

namespace tw {
namespace {

using Words = std::span<const std::string>;
using Action = Invocation::Action;

constexpr const char* run_group = "Every run";
constexpr int most_jobs = 1024;

std::filesystem::path full_path_of(std::string_view typed) {
    return tidy(std::filesystem::absolute(parse_path(typed, user_folders().home)));
}

/// A line for each, with its name and its help.
template <class T>
std::string list_of(const Catalog<T>& catalog) {
    std::size_t width = 0;
    for (const T& entry : catalog.all()) width = std::max(width, entry.info.name.size());
    std::string text;
    for (const T& entry : catalog.all()) {
        text +=
            std::format("{:{}}  {}\n", entry.info.name, width, entry.info.help.substr(0, entry.info.help.find('\n')));
    }
    return text;
}

std::string list_all(const Host& host) {
    const std::string tools = list_of(host.tools);
    const std::string commands = list_of(host.commands);
    return commands.empty() ? tools : tools + (tools.empty() ? "" : "\n") + "Commands:\n\n" + commands;
}

std::string overview(const Host& host) {
    std::string text = "Runs asset tools in an editor that never freezes, or in a terminal.\n\n";
    const auto add = [&](std::string_view words, std::string_view help) {
        text += std::format("  {} {:25}  {}\n", host.name, words, help);
    };
    add("[FOLDER] [--trace FILE]", "open the editor");
    add("list", host.commands.all().empty() ? "list the tools" : "list the tools and commands");
    add("TOOL IN OUT [options]", "run a tool on a file or a folder; TOOL --help lists its options");
    if (!host.commands.all().empty()) add("COMMAND [FILES] [options]", "run a command on the current folder's project");
    if (host.has_scripts) add("script [NAME ...]", "list the editor scripts, or run one");
    add("build [tickwork.toml]", "run a recipe");
    add("undo [FOLDER]", "take back a project's last edit");
    if (host.sample) add("demo [FOLDER]", "create the sample project and build it");
    add("--version", "print the version");
    return text + (host.tools.all().empty() ? "\n" : "\nTools:\n\n") + list_all(host);
}

/// One subcommand's options, and what they add up to.
class Parser {
public:
    /// `call` is the program and the subcommand.
    Parser(Action action, const std::string& call, const std::string& help) : app_(help, call) {
        invocation_.action = action;
        invocation_.jobs = usable_cores();
        app_.allow_extras();
        app_.option_defaults()->take_last();
        app_.get_formatter()->column_width(32);
    }

    void add_path(const std::string& name, const std::string& help, std::filesystem::path fallback = {}) {
        invocation_.path = std::move(fallback);
        add_file(name, invocation_.path, help)->type_name("");
    }

    void add_tool(const Tool& tool) {
        BatchRequest& request = invocation_.request;
        request.tool = &tool;
        add_file("IN", request.input, "A file, or a folder with its subfolders.")->type_name("");
        if (tool.writes) add_file("OUT", request.output, "The folder to write to.")->type_name("");
        add_parameters(tool.parameters, request.values, tool.writes ? " IN OUT" : " IN");
        if (tool.writes && tool.parameter("rename") == nullptr) {
            const auto rename = [&request](const std::string& text) { request.rename = text; };
            add_text("--rename", rename, "Each output's name, without its extension, such as T_{name}.")
                ->type_name("NAME")
                ->group(run_group);
        }
        add_list("--include", request.include, "Takes only files that match. It may be repeated.")->group(run_group);
        add_list("--exclude", request.exclude, "Leaves out files that match. It may be repeated.")->group(run_group);
        const auto select = [&request](const std::string& text) { request.only.push_back(name_of(tidy(text))); };
        add_text("--only", select, "Takes only this file or folder of IN, by its exact name. It may be repeated.")
            ->trigger_on_parse()
            ->type_name("NAME")
            ->group(run_group);
    }

    void add_command(const Command& command) {
        CommandRequest& request = invocation_.command;
        request.command = &command;
        const bool takes_files = command.info.selection != SelectionUse::none;
        if (takes_files) {
            const auto select = [&request](const std::vector<std::string>& words) {
                for (const std::string& word : words) request.selection.push_back(name_of(full_path_of(word)));
            };
            app_.add_option_function<std::vector<std::string>>("FILES", select, "The selection: files and folders.")
                ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                ->type_name("");
        }
        const bool needs_files = command.info.selection == SelectionUse::required;
        add_parameters(command.parameters, request.values,
                       !takes_files  ? ""
                       : needs_files ? " FILES..."
                                     : " [FILES...]");
        add_project();
        add_flag("--yes", request.yes, "Applies its edits, and answers its confirmations with yes.");
        add_flag("--dry-run", request.dry_run, "Prints its edits, and changes nothing.");
        add_output_flags();
    }

    void add_project() {
        add_file("--project", invocation_.path, "The project's folder. The default is the current one.")
            ->type_name("FOLDER")
            ->group(run_group);
    }

    void add_undo() {
        invocation_.command.command = undo_command();
        add_path("FOLDER", "The project. The default is the current folder.");
        add_file("--project", invocation_.path, "The same.")->group("");
        add_flag("--dry-run", invocation_.command.dry_run, "Says what it would restore, and changes nothing.");
        app_.add_flag("--yes")->group("");
        invocation_.command.yes = true;
    }

    void add_step_choice() {
        add_list("--step", invocation_.steps, "Runs only the step of this name. It may be repeated.")
            ->type_name("NAME");
    }

    void add_profile_choice() {
        const auto choose = [this](const std::string& text) {
            if (text.empty() || !invocation_.profile.empty()) throw UsageError("--profile takes one profile's name");
            invocation_.profile = text;
        };
        add_text("--profile", choose, "Builds this profile of the recipe. The default is its first.")
            ->trigger_on_parse()
            ->type_name("NAME");
    }

    void add_host_flags() {
        const auto set_jobs = [this](const std::string& text) {
            const Parameter jobs{"--jobs", Parameter::Type::integer, {.min = 1, .max = most_jobs}};
            invocation_.jobs = std::get<std::int64_t>(jobs.parse(text));
        };
        add_text("-j,--jobs", set_jobs, "Worker threads. The default is one for each core that it may use.")
            ->type_name("N")
            ->group(run_group);
        add_file("--trace", invocation_.trace, "Writes a Chrome trace of the run.")->group(run_group);
    }

    void add_run_flags() {
        RunOptions& run = invocation_.request.run;
        for (const RunFlag& flag : run_flags) add_flag(std::string("--") + flag.name, run.*flag.member, flag.help);
        add_flag("--watch", invocation_.watch, "Builds again whenever an input changes, until Ctrl-C.");
        add_output_flags();
    }

    Invocation parse(Words words) {
        const auto dashes = trailing_ != nullptr ? std::ranges::find(words, "--") : words.end();
        if (dashes != words.end()) {
            (*values_)[trailing_->name] = std::vector<std::string>(dashes + 1, words.end());
        }
        try {
            app_.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
        } catch (const CLI::CallForHelp&) {
            return {.text = app_.help()};
        } catch (const CLI::ParseError& error) {
            throw UsageError(error.what());
        }
        refuse_extras();
        for (auto& [name, list] : lists_) {
            if (!list.empty()) (*values_)[name] = std::move(list);
        }
        return std::move(invocation_);
    }

private:
    void add_output_flags() {
        add_flag("--window", invocation_.window, "Runs in the editor, which quits when the run ends.");
        add_file("--report", invocation_.report, "Writes the results as JSON.")->group(run_group);
        add_host_flags();
    }

    void add_parameters(std::span<const Parameter> parameters, Values& values, std::string_view operands) {
        values_ = &values;
        std::string usage = std::format("Usage: {}{} [options]", app_.get_name(), operands);
        for (const Parameter& parameter : parameters) {
            if (parameter.about.trailing) {
                trailing_ = &parameter;
                usage += " -- PROGRAM ARGS...\n\n" + parameter.about.help;
            } else {
                add_parameter(parameter);
            }
        }
        app_.usage(usage);
    }

    CLI::Option* add_text(const std::string& name, const std::function<void(const std::string&)>& take,
                          const std::string& help) {
        return app_.add_option_function<std::string>(name, take, help);
    }

    CLI::Option* add_file(const std::string& name, std::filesystem::path& path, const std::string& help) {
        return add_text(
                   name, [&path](const std::string& text) { path = parse_path(text, user_folders().home); }, help)
            ->type_name("FILE");
    }

    CLI::Option* add_list(const std::string& name, std::vector<std::string>& list, const std::string& help) {
        const auto append = [&list](const std::string& text) { list.push_back(text); };
        return add_text(name, append, help)->trigger_on_parse()->type_name("GLOB");
    }

    void add_flag(const std::string& name, bool& flag, const std::string& help) {
        app_.add_flag_callback(name, [&flag] { flag = true; }, help)->group(run_group);
    }

    void add_parameter(const Parameter& parameter) {
        using Type = Parameter::Type;
        const std::string flag = "--" + parameter.name;
        std::string help = parameter.about.help + (parameter.about.required ? " It must be given." : "");
        Values& values = *values_;
        if (parameter.type == Type::flag) {
            const bool starts_on = parameter.fallback == Value(true);
            app_.add_flag_callback(
                flag, [&] { values[parameter.name] = true; }, starts_on ? help + " It is on by default." : help);
            if (starts_on)
                app_.add_flag_callback(
                    "--no-" + parameter.name, [&] { values[parameter.name] = false; }, "Turns it off.");
            return;
        }
        if (parameter.type == Type::list) {
            add_list(flag, lists_[parameter.name], help + " It may be repeated.")->type_name("TEXT");
            return;
        }
        std::string shape = parameter.type == Type::integer ? "N" : parameter.type == Type::number ? "NUMBER" : "TEXT";
        if (parameter.type == Type::path) shape = "PATH";
        for (const std::string& choice : parameter.choices) {
            shape = &choice == parameter.choices.data() ? choice : std::format("{}|{}", shape, choice);
        }
        if (parameter.about.min || parameter.about.max) {
            help += " Takes " + parameter.allowed() +
                    (parameter.about.units.empty() ? "." : " " + parameter.about.units + ".");
        }
        if (const std::string fallback = to_string(parameter.fallback); !fallback.empty())
            help += " Default: " + fallback + ".";
        const auto set = [&](const std::string& text) { values[parameter.name] = parameter.parse(text); };
        add_text(flag, set, help)->type_name(shape);
    }

    void refuse_extras() const {
        std::vector<std::string> extras = app_.remaining();
        std::erase(extras, "--");
        if (extras.empty()) return;
        const auto option = std::ranges::find_if(extras, [](const std::string& word) { return word.starts_with('-'); });
        if (option == extras.end()) {
            const char* hint = trailing_ != nullptr ? "; the command goes after --" : "";
            throw UsageError(std::format("unexpected argument '{}'{}", extras.front(), hint));
        }
        if (!option->starts_with("--")) {
            throw UsageError(std::format("unknown option '{0}'; for a file of that name, write ./{0}", *option));
        }
        std::vector<std::string> flags;
        for (const CLI::Option* known : app_.get_options()) {
            for (const std::string& name : known->get_lnames()) flags.push_back("--" + name);
        }
        throw UsageError(unknown_name("option", option->substr(0, option->find('=')), flags));
    }

    CLI::App app_;
    Invocation invocation_;
    Values* values_ = nullptr;  ///< In the invocation.
    const Parameter* trailing_ = nullptr;
    std::map<std::string, std::vector<std::string>> lists_;
};

Invocation parse_editor(const Host& host, Words words) {
    Parser parser(Action::edit, host.name, "");
    parser.add_path("FOLDER", "The project to open.");
    parser.add_host_flags();
    std::error_code unknown;
    if (!words.empty() && !words[0].starts_with('-') && !std::filesystem::is_directory(words[0], unknown)) {
        if (words[0].find_first_of("/.") != std::string::npos) throw UsageError(words[0] + " is not a folder");
        std::vector<std::string> commands = host.tools.names();
        commands.insert(commands.end(), {"list", "build", "demo", "undo"});
        if (host.has_scripts) commands.emplace_back("script");
        std::ranges::copy(host.commands.names(), std::back_inserter(commands));
        throw UsageError(unknown_name("command", words[0], commands));
    }
    Invocation invocation = parser.parse(words);
    if (invocation.action == Action::print) return {.text = overview(host)};
    if (!invocation.path.empty() && !std::filesystem::is_directory(invocation.path, unknown)) {
        throw UsageError(invocation.path.string() + " is not a folder");
    }
    return invocation;
}

/// Paths on a command line start at the current folder, whichever the project is.
void complete_command(Invocation& invocation) {
    CommandRequest& request = invocation.command;
    request.project = tidy(std::filesystem::absolute(invocation.path / "."));
    if (std::error_code unknown; !std::filesystem::is_directory(request.project, unknown)) {
        throw UsageError(invocation.path.string() + " is not a folder");
    }
    for (const Name& name : request.selection) {
        if (status_of(name).kind == FileKind::absent) throw UsageError(name.text() + ": no such file or folder");
    }
    for (const Parameter& parameter : request.command->parameters) {
        const auto given = request.values.find(parameter.name);
        if (parameter.type != Parameter::Type::path || given == request.values.end() || given->second == Value(""))
            continue;
        given->second = full_path_of(to_string(given->second));
    }
    validate(request);
}

/// The project has to be known before the options are.
std::filesystem::path project_among(Words words) {
    constexpr std::string_view joined = "--project=";
    std::string typed = ".";
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (words[index] == "--project" && index + 1 < words.size()) typed = words[index + 1];
        if (words[index].starts_with(joined)) typed = words[index].substr(joined.size());
    }
    std::filesystem::path project = full_path_of(typed);
    if (status_of(name_of(project)).kind != FileKind::folder) throw UsageError(typed + " is not a folder");
    return project;
}

Invocation parse_script(const Host& host, Words words, Screen& screen) {
    const std::filesystem::path project = project_among(words);
    const bool has_name = !words.empty() && !words.front().starts_with('-');
    const std::string name = has_name ? replace_all(words.front(), "_", "-") : "";
    ScriptsAtStart found = has_name ? load_scripts_at_start(host, project, {name}, screen) : ScriptsAtStart();
    const bool is_unknown = found.tools.find(name) == nullptr && found.commands.find(name) == nullptr;
    if (has_name && is_unknown) found = load_scripts_at_start(host, project, {}, screen);
    const std::string call = host.name + " script" + (has_name ? " " + name : "");
    std::optional<Parser> parser;
    if (!has_name) {
        parser.emplace(Action::list_scripts, call, "Lists the editor scripts. To run one, add its name.").add_project();
    } else if (const Tool* tool = found.tools.find(name)) {
        parser.emplace(Action::run_tool, call, tool->info.help).add_tool(*tool);
        if (tool->info.script) parser->add_project();
        parser->add_run_flags();
    } else if (const Command* command = found.commands.find(name)) {
        parser.emplace(Action::run_command, call, command->info.help).add_command(*command);
    } else {
        std::vector<std::string> names = found.tools.names();
        std::ranges::copy(found.commands.names(), std::back_inserter(names));
        throw UsageError(unknown_name("script", name, names));
    }
    Invocation invocation = parser->parse(words.subspan(has_name ? 1 : 0));
    invocation.scripts_of = project;
    return invocation;
}

Invocation parse_words(const Host& host, Words words, Screen& screen) {
    const std::string word = words.empty() ? "" : words.front();
    const std::string call = host.name + " " + word;
    if (word == "--version") {
        return {.text = (host.name == "tickwork" ? "" : host.name + ", on ") + "tickwork " TICKWORK_VERSION "\n"};
    }
    if (word == "list") {
        const Invocation asked = Parser(Action::print, call, "Lists the tools and commands.").parse(words.subspan(1));
        return {.text = asked.text.empty() ? list_all(host) : asked.text};
    }
    std::optional<Parser> parser;
    if (const Tool* tool = host.tools.find(word)) {
        parser.emplace(Action::run_tool, call, tool->info.help).add_tool(*tool);
        parser->add_run_flags();
    } else if (const Command* command = host.commands.find(word)) {
        parser.emplace(Action::run_command, call, command->info.help).add_command(*command);
    } else if (word == "script" && host.has_scripts) {
        return parse_script(host, words.subspan(1), screen);
    } else if (word == "undo") {
        parser.emplace(Action::run_command, call, undo_command()->info.help).add_undo();
    } else if (word == "build") {
        parser.emplace(Action::build, call, "Runs a recipe's steps.");
        parser->add_path("RECIPE", "The recipe, or its folder. The default is tickwork.toml.", recipe_name);
        parser->add_step_choice();
        parser->add_profile_choice();
        parser->add_run_flags();
    } else if (word == "demo" && host.sample) {
        parser.emplace(Action::demo, call, "Creates the sample project, and runs its recipe.");
        parser->add_path("FOLDER", "Where it goes. The default is tickwork-demo.", "tickwork-demo");
        parser->add_profile_choice();
        parser->add_run_flags();
    } else {
        return parse_editor(host, words);
    }
    return parser->parse(words.subspan(1));
}

}  // namespace

Invocation parse_arguments(const Host& host, Words words, Screen& screen) {
    Invocation invocation = parse_words(host, words, screen);
    if (invocation.action == Action::run_tool) validate(invocation.request);
    if (invocation.action == Action::run_command) complete_command(invocation);
    return invocation;
}

}  // namespace tw
