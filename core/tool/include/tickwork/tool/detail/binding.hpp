#pragma once

// Converts between a `Value` and a member of an options struct.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw::detail {

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
constexpr Parameter::Type type_of() {
    if constexpr (is_optional<T>) {
        return type_of<typename T::value_type>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return Parameter::Type::flag;
    } else if constexpr (std::is_integral_v<T>) {
        return Parameter::Type::integer;
    } else if constexpr (std::is_floating_point_v<T>) {
        return Parameter::Type::number;
    } else if constexpr (std::is_same_v<T, std::string>) {
        return Parameter::Type::text;
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
        return Parameter::Type::path;
    } else {
        static_assert(std::is_same_v<T, std::vector<std::string>>, "option() can't hold this type: use choice()");
        return Parameter::Type::list;
    }
}

template <class T>
Value to_value(const T& member) {
    if constexpr (is_optional<T>) {
        return member ? to_value(*member) : Value();
    } else {
        return member;
    }
}

/// `member` holds its default, and `value` has passed `Parameter::accept`.
template <class T>
void assign(T& member, const Value& value, const std::string& name) {
    if constexpr (is_optional<T>) {
        if (std::holds_alternative<std::monostate>(value)) return;
        typename T::value_type given{};
        assign(given, value, name);
        member = std::move(given);
    } else if constexpr (type_of<T>() == Parameter::Type::integer) {
        const auto number = std::get<std::int64_t>(value);
        if (!std::in_range<T>(number)) throw UsageError(name + ": " + to_string(value) + " is out of range");
        member = static_cast<T>(number);
    } else if constexpr (std::is_floating_point_v<T>) {
        member = static_cast<T>(std::get<double>(value));
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
        member = path_of(Name(std::get<std::string>(value)));
    } else {
        member = std::get<T>(value);
    }
}

}  // namespace tw::detail
