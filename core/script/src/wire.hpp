#pragma once

// The messages between us and a script's process; python/tickwork/_link.py is the other side.
// A message is a list of byte strings, each after its length in four bytes, and the first says what it is.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/parameter.hpp>

namespace tw::script {

using Message = std::vector<std::string>;

inline constexpr std::size_t largest_message = 256'000'000;

/// Bytes that our package can't have written. Reading a field that a message lacks throws `std::out_of_range`.
class Garbled : public std::out_of_range {
public:
    Garbled() : std::out_of_range("garbled") {}
};

[[nodiscard]] std::string pack(std::span<const std::string> fields);
[[nodiscard]] Message unpack(std::string_view bytes);
/// The length that these bytes start with.
[[nodiscard]] std::uint32_t length_at(std::string_view bytes);

[[nodiscard]] std::string pack_value(const Value& value);
[[nodiscard]] Value unpack_value(std::string_view bytes);
/// From fields that are a name and a value by turns.
[[nodiscard]] Values unpack_values(std::span<const std::string> fields);
[[nodiscard]] std::int64_t number_of(std::string_view digits);

/// The fields from `first` on.
[[nodiscard]] std::span<const std::string> fields_from(const Message& message, std::size_t first);

}  // namespace tw::script
