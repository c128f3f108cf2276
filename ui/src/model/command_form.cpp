#include "model/command_form.hpp"

#include <algorithm>
#include <utility>

namespace tw::ui {

CommandForm::CommandForm(Settings& settings, CommandRequest start) : settings_(settings), request_(std::move(start)) {
    for (const Parameter& parameter : request_.command->parameters) fields_.push_back({.parameter = parameter});
    recall(fields_, settings_, request_.command->info.name, request_.project.string());
    for (Field& field : fields_) {
        const auto given = request_.values.find(field.parameter.name);
        if (given != request_.values.end()) field.text = to_string(given->second);
    }
    check();
}

void CommandForm::edited() {
    check();
    remember(fields_, settings_, request_.command->info.name, request_.project.string());
}

void CommandForm::reset_options() {
    for (Field& field : fields_) field.text.clear();
    edited();
}

void CommandForm::set_selection(std::vector<Name> selection) {
    request_.selection = std::move(selection);
    check();
}

void CommandForm::check() {
    request_.values.clear();
    const auto read = [&](const Field& field) { request_.values[field.parameter.name] = field.value(); };
    problem_ = check_fields(fields_, read, [&] { validate(request_); });
    is_valid_ = problem_.empty() && !has_mistake(fields_);
}

}  // namespace tw::ui
