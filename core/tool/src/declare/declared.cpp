#include "declare/declared.hpp"

#include <algorithm>
#include <stdexcept>

#include <tickwork/base/text.hpp>

namespace tw {

void add_parameter(std::vector<Parameter>& parameters, Parameter added, bool is_reserved, const std::string& owner) {
    if (is_reserved || std::ranges::count(parameters, added.name, &Parameter::name) > 0) {
        throw std::logic_error(owner + ": the option name '" + added.name + "' is taken");
    }
    parameters.push_back(std::move(added));
}

bool has_extension(std::string_view name, std::span<const std::string> extensions) {
    return extensions.empty() || std::ranges::any_of(extensions, [&](const std::string& extension) {
               return name.size() > extension.size() &&
                      equals_lower(name.substr(name.size() - extension.size()), extension);
           });
}

std::string_view title_of(std::string_view menu, std::string_view name) {
    return menu.empty() ? name : menu.substr(menu.rfind('/') + 1);
}

}  // namespace tw
