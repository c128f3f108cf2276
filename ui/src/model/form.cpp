#include "model/form.hpp"

#include <algorithm>

namespace tw::ui {
namespace {

using Part = Form::Part;
using Type = Parameter::Type;

std::vector<Form::Field> fields_of(const Tool& tool) {
    std::vector<Form::Field> fields;
    const auto add = [&](Part part, Type type, const char* name, const char* help) {
        fields.push_back({.parameter = {.name = name, .type = type, .about = {.help = help}}, .part = part});
    };
    add(Part::folders, Type::text, "input", "A folder or one file. Type its path, choose it, or drop it here.");
    if (tool.writes)
        add(Part::folders, Type::text, "output", "The folder that gets the results, laid out like the input.");
    for (const Parameter& parameter : tool.parameters) fields.push_back({.parameter = parameter});
    add(Part::selection, Type::list, "include", "Take only the files that match one of these patterns, such as *.png.");
    add(Part::selection, Type::list, "exclude", "Leave out the files that match one of these patterns.");
    if (!tool.writes) return fields;
    for (const RunFlag& flag : run_flags) add(Part::run, Type::flag, flag.name, flag.help);
    return fields;
}

/// Splits at spaces. Quotes of either kind keep spaces in a word, and nothing else is special.
std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (const char letter : text) {
        if (letter == ' ' && quote == 0) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (letter == quote) {
            quote = 0;
        } else if (quote == 0 && (letter == '"' || letter == '\'')) {
            quote = letter;
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) throw UsageError(std::string("a ") + quote + " is never closed");
    return words;
}

}  // namespace

Form::Form(Workspace& workspace, BatchRequest start, const std::filesystem::path& folder_on_show)
    : workspace_(workspace), fields_(fields_of(*start.tool)), request_(std::move(start)) {
    request_.working_folder = workspace_.paths.resolve(".");
    recall();
    std::string& input = fields_.front().text;
    if (request_.input.empty() && input.empty()) request_.input = folder_on_show;
    if (!request_.input.empty()) input = workspace_.paths.abbreviate(request_.input);
    if (!input.empty()) request_.input = workspace_.paths.resolve(input);
    check();
}

void Form::recall() {
    const auto memory = workspace_.settings.forms.find(request_.tool->info.name);
    if (memory == workspace_.settings.forms.end()) return;
    const bool same_project = memory->second.project == request_.working_folder.string();
    for (Field& field : fields_) {
        const auto text = memory->second.fields.find(field.parameter.name);
        const bool holds = field.part == Part::options || (same_project && field.part != Part::run);
        if (holds && text != memory->second.fields.end()) field.text = text->second;
    }
}

void Form::edited() {
    check();
    FormMemory memory{.project = request_.working_folder.string()};
    for (const Field& field : fields_) {
        // A forgotten Overwrite or Prune could cost files, so the run's flags start clear each time.
        if (field.part != Part::run && !field.text.empty()) memory.fields[field.parameter.name] = field.text;
    }
    workspace_.settings.forms[request_.tool->info.name] = std::move(memory);
}

void Form::reset_options() {
    for (Field& field : fields_) {
        if (field.part != Part::folders) field.text.clear();
    }
    edited();
}

void Form::take_whole_input() { request_.only.clear(); }

void Form::check() {
    request_.values.clear();
    problem_.clear();
    valid_ = true;
    for (Field& field : fields_) {
        try {
            field.error.clear();
            apply(field);
        } catch (const UsageError& mistake) {
            field.error = mistake.what();
            valid_ = false;
        }
    }
    if (!valid_) return;
    try {
        if (request_.input.empty()) throw UsageError("Choose an input.");
        if (request_.tool->writes && request_.output.empty()) throw UsageError("Choose an output folder.");
        validate(request_);
    } catch (const UsageError& mistake) {
        problem_ = mistake.what();
        valid_ = false;
    }
}

void Form::apply(const Field& field) {
    const std::string& name = field.parameter.name;
    const bool set = !field.text.empty();
    if (name == "input") {
        const std::filesystem::path input = set ? workspace_.paths.parse(field.text) : "";
        if (std::exchange(request_.input, input) != input) request_.only.clear();
    } else if (name == "output") {
        request_.output = set ? workspace_.paths.parse(field.text) : default_output();
    } else if (field.part == Part::run) {
        request_.run.*std::ranges::find(run_flags, name, &RunFlag::name)->member = set;
    } else if (field.part == Part::selection) {
        (name == "include" ? request_.include : request_.exclude) = words_of(field.text);
    } else if (set && field.parameter.type == Type::list) {
        request_.values[name] = field.parameter.accept(words_of(field.text));
    } else if (set) {
        request_.values[name] = field.parameter.parse(field.text);
    }
}

std::filesystem::path Form::default_output() const {
    const std::filesystem::path& project = workspace_.paths.project();
    if (project.empty()) return {};
    std::filesystem::path folder = request_.input;
    if (folder.has_extension() && request_.tool->takes(folder)) folder = folder.parent_path();
    const std::filesystem::path base = project / "build" / request_.tool->info.name;
    return folder != project && is_within(folder, project) ? base / folder.lexically_relative(project) : base;
}

std::string Form::hint(const Field& field) const {
    if (field.parameter.name == "output" && !workspace_.paths.project().empty())
        return workspace_.paths.abbreviate(default_output());
    if (field.part == Part::folders) return "Type, choose or drop";
    if (field.part == Part::selection) return field.parameter.name == "include" ? "every file" : "none";
    const std::string fallback = to_string(field.parameter.fallback);
    return fallback.empty() ? "not set" : fallback;
}

}  // namespace tw::ui
