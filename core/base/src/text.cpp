#include <tickwork/base/text.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace tw {
namespace {

std::string with_unit(double value, std::string_view unit) {
    return std::format("{:.{}f} {}", value, value < 9.95 ? 1 : 0, unit);
}

char lowered(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

}  // namespace

std::string with_commas(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
    return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return std::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
    if (bytes < 1000) return counted(bytes, "byte");
    constexpr std::array units{"kB", "MB", "GB", "TB"};
    double value = static_cast<double>(bytes) / 1000;
    std::size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
    return with_unit(value, units[unit]);
}

std::string duration_text(double seconds) {
    if (seconds < 0.9995) return with_unit(seconds * 1000, "ms");
    const auto whole = std::llround(seconds);
    if (whole < 60) return with_unit(seconds, "s");
    if (whole < 3600) return std::format("{} min {} s", whole / 60, whole % 60);
    return std::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t place = 0; !from.empty() && (place = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, place)).append(to);
        text.remove_prefix(place + from.size());
    }
    return result.append(text);
}

std::string utf8_of(std::uint32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    return {bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data())};
}

std::string ascii_lower(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), lowered);
    return lower;
}

bool equals_lower(std::string_view text, std::string_view lower) {
    return std::ranges::equal(text, lower, {}, lowered);
}

}  // namespace tw
