#include "records/record.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>

// The bytes are each field in turn, then a checksum. A change to a field needs a new `format` in records.cpp.

namespace tw {
namespace {

template <class T>
auto fields_of(T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, Record>) {
        return std::tie(value.setup, value.state, value.inputs, value.dependencies, value.outputs, value.message,
                        value.details, value.findings);
    } else if constexpr (std::is_same_v<Plain, Setup>) {
        return std::tie(value.tool, value.version, value.source, value.settings);
    } else if constexpr (std::is_same_v<Plain, InputRecord>) {
        return std::tie(value.name, value.content);
    } else if constexpr (std::is_same_v<Plain, OutputRecord>) {
        return std::tie(value.name, value.content, value.previous);
    } else {
        return std::tie(value.first, value.second);
    }
}

template <class T>
void put(std::string& bytes, const T& value) {
    if constexpr (std::is_same_v<T, Value>) {
        put(bytes, static_cast<std::uint8_t>(value.index()));
        std::visit([&](const auto& held) { put(bytes, held); }, value);
    } else if constexpr (std::is_same_v<T, std::monostate>) {
        return;
    } else if constexpr (std::is_same_v<T, Name>) {
        put(bytes, value.text());
    } else if constexpr (std::is_same_v<T, Finding>) {
        // One number holds the line above the severity's bit.
        put(bytes, value.line.number << 1U | static_cast<std::uint32_t>(value.severity));
        put(bytes, value.kind);
        put(bytes, value.message);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.size(); }) {
        put(bytes, static_cast<std::uint32_t>(value.size()));
        if constexpr (std::is_same_v<T, std::string>) {
            bytes += value;
        } else {
            for (const auto& element : value) put(bytes, element);
        }
    } else {
        std::apply([&](const auto&... field) { (put(bytes, field), ...); }, fields_of(value));
    }
}

struct Damaged {};

/// Apart, so that the functions which check for it are small enough to be inlined.
[[noreturn]] void refuse() { throw Damaged(); }

inline std::string_view take(std::string_view& bytes, std::size_t count) {
    if (count > bytes.size()) refuse();
    const std::string_view taken(bytes.begin(), bytes.begin() + count);
    bytes.remove_prefix(count);
    return taken;
}

template <class T>
void take_plain(std::string_view& bytes, T& value) {
    const std::string_view taken = take(bytes, sizeof value);
    std::memcpy(&value, taken.data(), taken.size());
}

/// Of things that each take a byte or more.
inline std::uint32_t take_count(std::string_view& bytes) {
    std::uint32_t count = 0;
    take_plain(bytes, count);
    if (count > bytes.size()) refuse();
    return count;
}

std::string_view take_text(std::string_view& bytes) { return take(bytes, take_count(bytes)); }

/// These keep the old memory if it is large enough, and otherwise take no more than they need.
void assign(std::string& value, std::string_view text) {
    if (text.size() <= value.capacity()) {
        value.assign(text);
    } else {
        value = std::string(text);
    }
}

void assign(Name& name, std::string_view text) {
    if (name.text() == text) return;
    std::string memory = std::move(name).text();
    assign(memory, text);
    name = std::move(memory);
}

template <std::size_t Index = 0>
void select(Value& value, std::size_t index) {
    if constexpr (Index == std::variant_size_v<Value::variant>) {
        refuse();
    } else if (index == Index) {
        value.emplace<Index>();
    } else {
        select<Index + 1>(value, index);
    }
}

template <class T>
void get(std::string_view& bytes, T& value) {
    if constexpr (std::is_same_v<T, Value>) {
        select(value, static_cast<std::uint8_t>(take(bytes, 1)[0]));
        std::visit([&](auto& held) { get(bytes, held); }, value);
    } else if constexpr (std::is_same_v<T, std::monostate>) {
        return;
    } else if constexpr (std::is_same_v<T, Name> || std::is_same_v<T, std::string>) {
        assign(value, take_text(bytes));
    } else if constexpr (std::is_same_v<T, Finding>) {
        std::uint32_t number = 0;
        get(bytes, number);
        value = {static_cast<Finding::Severity>(number & 1U), std::string(take_text(bytes)),
                 std::string(take_text(bytes)), number >> 1U};
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        take_plain(bytes, value);
    } else if constexpr (requires { value.size(); }) {
        value.resize(take_count(bytes));
        for (auto& element : value) get(bytes, element);
    } else {
        std::apply([&](auto&... field) { (get(bytes, field), ...); }, fields_of(value));
    }
}

template <class T>
std::string encode_checked(const T& value) {
    std::string bytes;
    put(bytes, value);
    if constexpr (std::is_same_v<T, Setup>) {
        put(bytes, value.code);
    } else if (value.recipes) {
        put(bytes, *value.recipes);
    }
    put(bytes, hash_of(bytes));
    return bytes;
}

template <class T>
bool decode_checked(std::string_view bytes, T& value) try {
    std::uint64_t checksum = 0;
    std::string_view body = take(bytes, bytes.size() - sizeof checksum);
    get(bytes, checksum);
    if (checksum != hash_of(body)) return false;
    get(body, value);
    // Format 1 ends here.
    if constexpr (std::is_same_v<T, Setup>) {
        if (!body.empty()) get(body, value.code);
    } else if (body.empty()) {
        value.recipes.reset();
    } else {
        get(body, value.recipes ? *value.recipes : value.recipes.emplace());
    }
    return true;
} catch (const Damaged&) {
    return false;
}

}  // namespace

std::string encode(const Record& record) { return encode_checked(record); }
std::string encode(const Setup& setup) { return encode_checked(setup); }

bool looks_abandoned(std::string_view bytes) {
    return bytes.size() > sizeof(Record::setup) &&
           bytes[sizeof(Record::setup)] == static_cast<char>(RecordState::abandoned);
}

bool decode_into(Record& record, std::string_view bytes) { return decode_checked(bytes, record); }

std::optional<Record> decode_record(std::string_view key, std::string_view bytes) {
    Record record{.key = Name(key)};
    return decode_into(record, bytes) ? std::optional(std::move(record)) : std::nullopt;
}

std::optional<Setup> decode_setup(std::string_view bytes) {
    Setup setup;
    return decode_checked(bytes, setup) ? std::optional(std::move(setup)) : std::nullopt;
}

}  // namespace tw
