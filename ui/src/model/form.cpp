#include "model/form.hpp"

#include <algorithm>

namespace tw::ui {
namespace {

using Part = Field::Part;
using Type = Parameter::Type;

std::vector<Field> fields_of(const Tool& tool) {
    std::vector<Field> fields;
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

}  // namespace

Form::Form(Workspace& workspace, BatchRequest start, const std::filesystem::path& folder_on_show)
    : workspace_(workspace), fields_(fields_of(*start.tool)), request_(std::move(start)) {
    request_.working_folder = workspace_.paths.resolve(".");
    recall(fields_, workspace_.settings, request_.tool->info.name, request_.working_folder.string());
    std::string& input = fields_.front().text;
    if (request_.input.empty() && input.empty()) request_.input = folder_on_show;
    if (!request_.input.empty()) input = workspace_.paths.abbreviate(request_.input);
    if (!input.empty()) request_.input = workspace_.paths.resolve(input);
    check();
}

void Form::edited() {
    check();
    remember(fields_, workspace_.settings, request_.tool->info.name, request_.working_folder.string());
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
    problem_ = check_fields(fields_, std::bind_front(&Form::apply, this), [&] {
        if (request_.input.empty()) throw UsageError("Choose an input.");
        if (request_.tool->writes && request_.output.empty()) throw UsageError("Choose an output folder.");
        validate(request_);
    });
    valid_ = problem_.empty() && !has_mistake(fields_);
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
    } else if (set) {
        request_.values[name] = field.value();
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
    return field.hint();
}

}  // namespace tw::ui
