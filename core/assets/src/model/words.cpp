#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include <tickwork/assets/model_words.hpp>

namespace tw::obj {

std::string_view take_word(std::string_view& line) {
    const auto is_space = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
    const auto start = std::ranges::find_if_not(line, is_space);
    const auto end = std::find_if(start, line.end(), is_space);
    const std::string_view word(start, end);
    line = {end, line.end()};
    return word;
}

std::optional<double> to_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    std::string with_point;
    if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
        word = with_point.assign(word).replace(comma, 1, ".");
    }
    const char* const start = word.data();
    double number = std::numeric_limits<double>::quiet_NaN();
    const char* const stop = std::from_chars(start, start + word.size(), number).ptr;
    const std::string_view rest = word.substr(stop - start);
    if (stop == start || (!rest.empty() && !rest.starts_with('#'))) return std::nullopt;
    // Windows prints "1.#INF", "-1.#IND" and "1.#QNAN".
    return word.find("1.#") <= 1 ? std::numeric_limits<double>::quiet_NaN() : number;
}

}  // namespace tw::obj
