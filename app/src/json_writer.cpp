#include "json_writer.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

namespace tw {
namespace {

constexpr std::size_t buffer_limit = 64 << 10;
/// Each element of the document's own lists gets a line.
constexpr std::size_t line_depth = 2;

bool is_plain(char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; }

}  // namespace

JsonWriter& JsonWriter::open(char bracket) {
    separate();
    if (closers_.size() == line_depth) buffer_ += '\n';
    buffer_ += bracket;
    closers_ += bracket == '{' ? '}' : ']';
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::close() {
    buffer_ += closers_.back();
    closers_.pop_back();
    needs_comma_ = true;
    if (closers_.empty()) buffer_ += '\n';
    if (closers_.empty() || buffer_.size() > buffer_limit) {
        sink_.write(buffer_);
        buffer_.clear();
    }
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    text(name);
    buffer_ += ':';
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::text(std::string_view text) {
    separate();
    if (std::ranges::all_of(text, is_plain)) {
        buffer_.append(1, '"').append(text).append(1, '"');
    } else {
        buffer_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    return *this;
}

JsonWriter& JsonWriter::value(const Value& value) {
    if (const auto* word = std::get_if<std::string>(&value)) return text(*word);
    if (const auto* words = std::get_if<std::vector<std::string>>(&value)) {
        open('[');
        for (const std::string& word : *words) text(word);
        return close();
    }
    separate();
    const auto* number = std::get_if<double>(&value);
    const bool is_null =
        std::holds_alternative<std::monostate>(value) || (number != nullptr && !std::isfinite(*number));
    buffer_ += is_null ? "null" : to_string(value);
    return *this;
}

void JsonWriter::separate() {
    if (needs_comma_) buffer_ += ',';
    needs_comma_ = true;
}

}  // namespace tw
