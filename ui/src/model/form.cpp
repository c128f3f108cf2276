#include "model/form.hpp"

#include <algorithm>

#include "model/step_form.hpp"

namespace tw::ui {
namespace {

using Part = Field::Part;
using Type = Parameter::Type;

std::vector<Field> fields_of(const Tool& tool) {
    std::vector<Field> fields;
    const auto add = [&](Part part, Type type, const char* name, const char* help) {
        fields.push_back(field_of(part, type, name, help));
    };
    add(Part::folders, Type::text, "input", "A folder or one file. Type its path, choose it, or drop it here.");
    if (tool.writes)
        add(Part::folders, Type::text, "output", "The folder that gets the results, laid out like the input.");
    for (const Parameter& parameter : tool.parameters) fields.push_back({.parameter = parameter});
    std::ranges::move(file_fields(tool), std::back_inserter(fields));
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
    if (!input.empty()) request_.input = workspace_.paths.resolve(in_profile(input));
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

void Form::follow() {
    if (std::exchange(profile_, workspace_.recipe.profile()) != profile_) check();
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
        const std::filesystem::path input = path_of_text(field.text);
        if (std::exchange(request_.input, input) != input) request_.only.clear();
    } else if (name == "output") {
        request_.output = path_of_text(set ? field.text : default_output(*request_.tool, request_.input, workspace_));
    } else if (field.part == Part::run) {
        request_.run.*std::ranges::find(run_flags, name, &RunFlag::name)->member = set;
    } else if (field.is_filter()) {
        (name == "include" ? request_.include : request_.exclude) = words_of(field.text);
    } else if (field.part == Part::selection) {
        check_rename(in_profile(field.text));
        request_.rename = in_profile(field.text);
    } else if (set) {
        request_.values[name] = field.value();
    }
}

std::string Form::in_profile(const std::string& text) const {
    return to_string(with_profile({{"", text}}, workspace_.recipe.profile()).at(""));
}

std::filesystem::path Form::path_of_text(const std::string& text) const {
    if (workspace_.recipe.profile().empty() && text.find(profile_mark) != std::string::npos)
        throw UsageError("{profile} needs a profile: add one in the Recipe tab");
    return text.empty() ? "" : workspace_.paths.parse(in_profile(text));
}

Values Form::step_keys() const {
    Values keys;
    for (const Field& field : fields_) {
        if (field.part != Part::run && !field.text.empty())
            keys[field.parameter.name] = key_of(field, workspace_.paths);
    }
    if (request_.tool->writes) keys.try_emplace("output", default_output(*request_.tool, request_.input, workspace_));
    return keys;
}

std::string Form::hint(const Field& field) const {
    if (field.parameter.name == "output" && !workspace_.paths.project().empty())
        return default_output(*request_.tool, request_.input, workspace_);
    if (field.part == Part::folders) return "Type, choose or drop";
    return field.hint();
}

}  // namespace tw::ui
