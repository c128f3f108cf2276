#include "wire.hpp"

#include <charconv>

namespace tw::script {
namespace {

constexpr std::size_t length_bytes = 4;

template <class Number>
Number read_number(std::string_view digits) {
    Number number{};
    if (std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number).ec != std::errc()) {
        throw UsageError("'" + std::string(digits.substr(0, 40)) + "' is not a number that Tickwork can hold");
    }
    return number;
}

}  // namespace

std::string pack(std::span<const std::string> fields) {
    std::string bytes;
    for (const std::string& field : fields) {
        for (std::size_t byte = 0; byte < length_bytes; ++byte) bytes += static_cast<char>(field.size() >> (8 * byte));
        bytes += field;
    }
    return bytes;
}

std::uint32_t length_at(std::string_view bytes) {
    if (bytes.size() < length_bytes) throw Garbled();
    std::uint32_t length = 0;
    for (std::size_t byte = 0; byte < length_bytes; ++byte) {
        length |= static_cast<std::uint32_t>(static_cast<unsigned char>(bytes[byte])) << (8 * byte);
    }
    return length;
}

Message unpack(std::string_view bytes) {
    Message fields;
    while (!bytes.empty()) {
        const std::size_t length = length_at(bytes);
        if (length > bytes.size() - length_bytes) throw Garbled();
        fields.emplace_back(bytes.substr(length_bytes, length));
        bytes.remove_prefix(length_bytes + length);
    }
    return fields;
}

std::string pack_value(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "b1" : "b0";
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) return "l" + pack(*list);
    return std::string_view("nbifs").at(value.index()) + to_string(value);
}

Value unpack_value(std::string_view bytes) {
    const char kind = bytes.at(0);
    bytes.remove_prefix(1);
    if (kind == 'b') return bytes == "1";
    if (kind == 'i') return number_of(bytes);
    if (kind == 'f') return read_number<double>(bytes);
    if (kind == 'l') return unpack(bytes);
    return kind == 's' ? Value(bytes) : Value();
}

Values unpack_values(std::span<const std::string> fields) {
    Values values;
    for (; fields.size() >= 2; fields = fields.subspan(2)) values[fields[0]] = unpack_value(fields[1]);
    return values;
}

std::int64_t number_of(std::string_view digits) { return read_number<std::int64_t>(digits); }

std::span<const std::string> fields_from(const Message& message, std::size_t first) {
    if (first > message.size()) throw Garbled();
    return std::span(message).subspan(first);
}

}  // namespace tw::script
