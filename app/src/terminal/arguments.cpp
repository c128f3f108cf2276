#include "terminal/arguments.hpp"

#include <algorithm>
#include <format>
#include <system_error>

#include <CLI/CLI.hpp>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/machine.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/recipe.hpp>

namespace tw {
namespace {

using Words = std::span<const std::string>;
using Action = Invocation::Action;

constexpr const char* run_group = "Every run";
constexpr int most_jobs = 1024;

std::string list_tools(const Registry& tools) {
    std::size_t width = 0;
    for (const Tool& tool : tools.tools()) width = std::max(width, tool.info.name.size());
    std::string text;
    for (const Tool& tool : tools.tools()) text += std::format("{:{}}  {}\n", tool.info.name, width, tool.info.help);
    return text;
}

std::string overview(const Host& host) {
    return std::format(
        R"(Runs asset tools in an editor that never freezes, or in a terminal.

  tickwork [FOLDER] [--trace FILE]  open the editor
  tickwork list                     list the tools
  tickwork TOOL IN OUT [options]    run a tool on a file or a folder; TOOL --help lists its options
  tickwork build [tickwork.toml]    run a recipe
{}  tickwork --version                print the version

Tools:

{})",
        host.sample ? "  tickwork demo [FOLDER]            create the sample project and build it\n" : "",
        list_tools(host.tools));
}

/// One command's options, and what they add up to.
class Parser {
public:
    Parser(Action action, const std::string& command, const std::string& help) : app_(help, "tickwork " + command) {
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
        std::string usage = std::format("Usage: tickwork {} IN{} [options]", tool.info.name, tool.writes ? " OUT" : "");
        for (const Parameter& parameter : tool.parameters) {
            if (parameter.about.trailing) {
                trailing_ = &parameter;
                usage += " -- PROGRAM ARGS...\n\n" + parameter.about.help;
            } else {
                add_parameter(parameter);
            }
        }
        app_.usage(usage);
        add_list("--include", request.include, "Takes only files that match. It may be repeated.")->group(run_group);
        add_list("--exclude", request.exclude, "Leaves out files that match. It may be repeated.")->group(run_group);
        const auto select = [&request](const std::string& text) { request.only.push_back(name_of(tidy(text))); };
        add_text("--only", select, "Takes only this file or folder of IN, by its exact name. It may be repeated.")
            ->trigger_on_parse()
            ->type_name("NAME")
            ->group(run_group);
    }

    void add_step_choice() {
        add_list("--step", invocation_.steps, "Runs only the step of this name. It may be repeated.")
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
        add_flag("--window", invocation_.window, "Runs in the editor, which quits when the run ends.");
        add_file("--report", invocation_.report, "Writes each item's result as JSON.")->group(run_group);
        add_host_flags();
    }

    Invocation parse(Words words) {
        const auto dashes = trailing_ != nullptr ? std::ranges::find(words, "--") : words.end();
        if (dashes != words.end()) {
            invocation_.request.values[trailing_->name] = std::vector<std::string>(dashes + 1, words.end());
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
            if (!list.empty()) invocation_.request.values[name] = std::move(list);
        }
        return std::move(invocation_);
    }

private:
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
        std::string help = parameter.about.help;
        Values& values = invocation_.request.values;
        if (parameter.type == Type::flag) {
            app_.add_flag_callback(flag, [&] { values[parameter.name] = true; }, help);
            return;
        }
        if (parameter.type == Type::list) {
            add_list(flag, lists_[parameter.name], help + " It may be repeated.")->type_name("TEXT");
            return;
        }
        std::string shape = parameter.type == Type::integer ? "N" : parameter.type == Type::number ? "NUMBER" : "TEXT";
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
    const Parameter* trailing_ = nullptr;
    std::map<std::string, std::vector<std::string>> lists_;
};

Invocation parse_editor(const Host& host, Words words) {
    Parser parser(Action::edit, "", "");
    parser.add_path("FOLDER", "The project to open.");
    parser.add_host_flags();
    std::error_code unknown;
    if (!words.empty() && !words[0].starts_with('-') && !std::filesystem::is_directory(words[0], unknown)) {
        if (words[0].find_first_of("/.") != std::string::npos) throw UsageError(words[0] + " is not a folder");
        std::vector<std::string> commands = host.tools.names();
        commands.insert(commands.end(), {"list", "build", "demo"});
        throw UsageError(unknown_name("command", words[0], commands));
    }
    Invocation invocation = parser.parse(words);
    if (invocation.action == Action::print) return {.text = overview(host)};
    if (!invocation.path.empty() && !std::filesystem::is_directory(invocation.path, unknown)) {
        throw UsageError(invocation.path.string() + " is not a folder");
    }
    return invocation;
}

}  // namespace

Invocation parse_arguments(const Host& host, Words words) {
    const std::string command = words.empty() ? "" : words.front();
    if (command == "--version") return {.text = "tickwork " TICKWORK_VERSION "\n"};
    if (command == "list") {
        const Invocation asked = Parser(Action::print, command, "Lists the tools.").parse(words.subspan(1));
        return {.text = asked.text.empty() ? list_tools(host.tools) : asked.text};
    }
    const Tool* tool = host.tools.find(command);
    std::optional<Parser> parser;
    if (tool != nullptr) {
        parser.emplace(Action::run_tool, command, tool->info.help).add_tool(*tool);
    } else if (command == "build") {
        parser.emplace(Action::build, command, "Runs a recipe's steps.");
        parser->add_path("RECIPE", "The recipe, or its folder. The default is tickwork.toml.", recipe_name);
        parser->add_step_choice();
    } else if (command == "demo" && host.sample) {
        parser.emplace(Action::demo, command, "Creates the sample project, and runs its recipe.");
        parser->add_path("FOLDER", "Where it goes. The default is tickwork-demo.", "tickwork-demo");
    } else {
        return parse_editor(host, words);
    }
    parser->add_run_flags();
    Invocation invocation = parser->parse(words.subspan(1));
    if (invocation.action == Action::run_tool) validate(invocation.request);
    return invocation;
}

}  // namespace tw
