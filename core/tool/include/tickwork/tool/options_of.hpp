#pragma once

#include <any>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/coro/task.hpp>
#include <tickwork/tool/detail/binding.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

struct NoOptions {};

/// What `ToolOf` and `CommandOf` share: they declare settings as the members of `Options`, whose initial values are
/// the defaults. Each makes a field of the form and a flag, and for a tool a key of its recipe step.
template <class Builder, class Declared, class Options>
class OptionsOf {
public:
    /// A `bool`, a number, a `std::string`, a `std::filesystem::path`, an optional one of
    /// those, or a vector of strings. A path arrives in full, and a tool's outputs depend on what it names.
    template <class T>
    Builder& option(std::string name, T Options::* member, About about) {
        setters_.push_back(
            [name, member](Options& options, const Value& value) { detail::assign(options.*member, value, name); });
        Value fallback = about.required ? Value() : detail::to_value(defaults_.*member);
        declared_.add({std::move(name), detail::type_of<T>(), std::move(about), std::move(fallback)});
        return builder();
    }

    /// One of a few named values, usually of an enum.
    template <class T>
    Builder& choice(std::string name, T Options::* member,
                    std::vector<std::pair<std::string, std::type_identity_t<T>>> choices, About about) {
        Parameter parameter{std::move(name), Parameter::Type::choice, std::move(about)};
        for (const auto& [word, meaning] : choices) {
            parameter.choices.push_back(word);
            if (meaning == defaults_.*member && !parameter.about.required) parameter.fallback = word;
        }
        declared_.add(std::move(parameter));
        setters_.push_back([member, choices = std::move(choices)](Options& options, const Value& value) {
            for (const auto& [word, meaning] : choices) {
                if (word == to_string(value)) options.*member = meaning;
            }
        });
        return builder();
    }

    /// Checks the options against each other, before anything runs. It throws `UsageError`.
    Builder& check(std::function<void(const Options&)> check) {
        check_ = std::move(check);
        return builder();
    }

protected:
    [[nodiscard]] Declared finish() {
        declared_.make_options = [parameters = declared_.parameters, setters = setters_,
                                  check = check_](const Values& given) {
            const std::vector<Value> values = complete(parameters, given);
            Options options{};
            for (std::size_t index = 0; index < values.size(); ++index) setters[index](options, values[index]);
            if (check) check(options);
            return std::any(std::move(options));
        };
        return std::move(declared_);
    }

    template <class Subject>
    static auto untyped_task(std::function<Task<>(Subject&, const Options&)> hook) {
        return [hook = std::move(hook)](const std::any& options, Subject& subject) {
            return hook(subject, std::any_cast<const Options&>(options));
        };
    }

    Declared declared_;

private:
    friend Builder;
    OptionsOf() = default;
    Builder& builder() { return static_cast<Builder&>(*this); }

    Options defaults_{};
    std::vector<std::function<void(Options&, const Value&)>> setters_;  ///< One for each parameter.
    std::function<void(const Options&)> check_;
};

}  // namespace tw
