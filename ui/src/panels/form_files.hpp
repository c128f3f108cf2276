#pragma once

#include "model/form.hpp"
#include "model/input_counter.hpp"

namespace tw::ui {

/// For a form's footer, which is always in sight: how many files it will take, and the filters in force.
void draw_form_files(Form& form, const InputCounter& counter);

}  // namespace tw::ui
