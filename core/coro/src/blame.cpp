#include "blame.hpp"

#include <algorithm>
#include <string_view>

namespace tw {
namespace {

/// Takes "ns::Type<T>::name" out of a compiler's "Task<int> ns::Type<T>::name(int) const", leaving out what is in
/// angle brackets. For a lambda it gives the function around it.
std::string qualified_name(std::string_view signature) {
    constexpr std::string_view unnamed = "(anonymous namespace)";
    std::string name;
    int depth = 0;
    for (std::size_t at = 0; at < signature.size(); ++at) {
        const char letter = signature[at];
        if (letter == '<' || letter == '>') {
            depth += letter == '<' ? 1 : -1;
        } else if (depth > 0) {
            continue;
        } else if (signature.substr(at).starts_with(unnamed)) {
            at += unnamed.size() - 1;
        } else if (letter == '(') {
            break;
        } else if (letter == ' ') {
            name.clear();
        } else {
            name += letter;
        }
    }
    return name;
}

}  // namespace

std::string AwaitPoint::function() const {
    const std::string_view signature = location.function_name();
    const std::string qualified = qualified_name(signature);
    std::string name = qualified.substr(qualified.rfind(':') + 1);
    const std::string_view subject = signature.substr(0, signature.find(" ["));
    const bool is_lambda = subject.ends_with(")>") || subject.ends_with("mutable>") ||
                           subject.find("(anonymous class)::operator()") != std::string_view::npos ||
                           subject.find("(lambda)::operator()") != std::string_view::npos;
    if (!is_lambda) return name;
    return name.empty() ? "lambda" : "lambda in " + name;
}

std::string AwaitPoint::place() const {
    const std::string_view file = location.file_name();
    return std::string(file.substr(file.find_last_of("/\\") + 1)) + ':' + std::to_string(location.line());
}

std::string Overrun::describe() const {
    const bool same_file = std::string_view(from.location.file_name()) == to.location.file_name();
    return "ran " + std::to_string(std::chrono::round<std::chrono::milliseconds>(duration).count()) + " ms between " +
           from.place() + " and " + (same_file ? ':' + std::to_string(to.location.line()) : to.place());
}

namespace detail {

bool is_internal(const std::source_location& location) {
    return qualified_name(location.function_name()).starts_with("tw::detail::");
}

Overrun Trail::blame(TimePoint now) const {
    Overrun overrun{.duration = now - start_, .from = {first_[0]}, .to = {last_[(count_ - 1) % kept]}};
    for (std::size_t step = 1; step < std::min(count_, kept); ++step) {
        if (is_internal(overrun.from.location)) overrun.from = {first_[step]};
        if (is_internal(overrun.to.location)) overrun.to = {last_[(count_ - 1 - step) % kept]};
    }
    return overrun;
}

}  // namespace detail
}  // namespace tw
