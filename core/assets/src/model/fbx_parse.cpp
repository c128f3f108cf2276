#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>
#include <memory>
#include <type_traits>

#include <zlib-ng.h>

#include <tickwork/assets/model_fbx.hpp>
#include <tickwork/base/text.hpp>

namespace tw::fbx {
namespace {

constexpr int max_depth = 64;

void check_depth(int depth) {
    if (depth > max_depth) throw Unreadable("its records are nested too deeply");
}

void check_version(std::int64_t version) {
    if (version <= 0 || version >= 7000) return;
    throw Unreadable(
        std::format("it is FBX {}, and only FBX 7, of 2011 and later, is read: export it again", version / 1000));
}

template <class T>
T load(const char* bytes, bool big_endian) {
    std::array<char, sizeof(T)> ordered{};
    std::memcpy(ordered.data(), bytes, sizeof(T));
    if (big_endian) std::ranges::reverse(ordered);
    T value{};
    std::memcpy(&value, ordered.data(), sizeof(T));
    return value;
}

template <class To, class From>
To convert(From value) {
    if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
        if (!(std::abs(value) < 0x1p63)) return 0;
    }
    return static_cast<To>(value);
}

class BinaryParser {
public:
    BinaryParser(std::string_view file, Work& work) : file_(file), work_(work) {}

    Tree run() {
        big_endian_ = take(23).back() != 0;
        Tree tree{.version = read<std::int32_t>()};
        check_version(tree.version);
        is_wide_ = tree.version >= 7500;
        while (read_record(tree.root, 0)) work_.check();
        return tree;
    }

private:
    std::string_view take(std::uint64_t size) {
        if (size > file_.size() - at_) {
            throw Unreadable(std::format("it is cut short, after {}", counted(file_.size(), "byte")));
        }
        at_ += size;
        return file_.substr(at_ - size, size);
    }

    template <class T>
    T read() {
        return load<T>(&take(sizeof(T)).front(), big_endian_);
    }

    std::uint64_t read_size() { return is_wide_ ? read<std::uint64_t>() : read<std::uint32_t>(); }

    [[noreturn]] void damaged() const { throw Unreadable(std::format("it is damaged at byte {}", with_commas(at_))); }

    /// Returns false at the empty record that ends a list.
    bool read_record(Record& parent, int depth) {
        check_depth(depth);
        work_.check();
        const std::uint64_t end = read_size();
        const std::uint64_t count = read_size();
        const std::uint64_t size = read_size();
        const std::string_view name = take(read<std::uint8_t>());
        if (end == 0) return false;
        Record& record = parent.children.emplace_back(Record{.name = name});
        const std::size_t start = at_;
        record.values.reserve(std::min<std::uint64_t>(count, 8));
        for (std::uint64_t index = 0; index < count; ++index) record.values.push_back(read_value());
        if (at_ - start > size) damaged();
        take(size - (at_ - start));
        while (at_ < end && read_record(record, depth + 1)) {
        }
        if (at_ > end) damaged();
        take(end - at_);
        return true;
    }

    Value read_value() {
        Value value{.type = read<char>(), .big_endian = big_endian_};
        const auto scalar = [&](auto number) {
            value.integer = convert<std::int64_t>(number);
            value.number = static_cast<double>(number);
            return value;
        };
        switch (value.type) {
            case 'B':
            case 'C':
            case 'Z':
                return scalar(read<std::uint8_t>());
            case 'Y':
                return scalar(read<std::int16_t>());
            case 'I':
                return scalar(read<std::int32_t>());
            case 'L':
                return scalar(read<std::int64_t>());
            case 'F':
                return scalar(read<float>());
            case 'D':
                return scalar(read<double>());
            case 'S':
            case 'R':
                break;
            default:
                if (std::string_view("bcilfd").find(value.type) == std::string_view::npos) damaged();
                value.count = read<std::uint32_t>();
                value.compressed = read<std::uint32_t>() != 0;
        }
        value.bytes = take(read<std::uint32_t>());
        return value;
    }

    std::string_view file_;
    Work& work_;
    std::size_t at_ = 0;
    bool big_endian_ = false;
    bool is_wide_ = false;
};

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

/// Whole numbers are read apart, since times and ids need all 64 bits.
Value read_word(std::string_view word) {
    Value value{.type = 'D', .bytes = word};
    const char* const start = word.data() + (word.starts_with('+') ? 1 : 0);
    const char* const end = word.data() + word.size();
    if (const auto whole = std::from_chars(start, end, value.integer); whole.ptr == end && whole.ec == std::errc()) {
        value.number = static_cast<double>(value.integer);
        return value;
    }
    const char* const stop = std::from_chars(start, end, value.number).ptr;
    if (stop == start) value.type = 'S';
    // Windows prints "1.#INF" and "-1.#IND".
    if (stop != end) value.number = stop == start ? 0 : std::numeric_limits<double>::quiet_NaN();
    value.integer = convert<std::int64_t>(value.number);
    return value;
}

class TextParser {
public:
    TextParser(std::string_view file, Work& work) : file_(file), work_(work) {}

    Tree run() {
        if (file_.starts_with("\xEF\xBB\xBF")) at_ = 3;
        Tree tree{.is_text = true};
        while (peek() != 0) {
            read_record(tree.root, 0);
            if (tree.root.children.back().name != "FBXHeaderExtension") continue;
            tree.version = static_cast<int>(tree.root.children.back()["FBXVersion"].value().integer);
            check_version(tree.version);
        }
        return tree;
    }

private:
    /// The next letter that is neither space nor comment, or 0 at the end.
    char peek() {
        while (at_ < file_.size() && (is_space(file_[at_]) || file_[at_] == ';')) {
            at_ = file_[at_] == ';' ? std::min(file_.find('\n', at_), file_.size()) : at_ + 1;
        }
        return at_ < file_.size() ? file_[at_] : '\0';
    }

    [[noreturn]] void fail() const {
        const auto line = std::ranges::count(file_.substr(0, at_), '\n') + 1;
        throw Unreadable(at_ >= file_.size() ? std::format("it is cut short, in line {}", line)
                                             : std::format("line {} is not FBX", line));
    }

    void expect(char letter) {
        if (peek() != letter) fail();
        ++at_;
    }

    std::string_view take_word() {
        const std::size_t start = at_;
        const auto ends = [](char c) { return is_space(c) || c == ',' || c == ':' || c == '{' || c == '}'; };
        while (at_ < file_.size() && !ends(file_[at_])) ++at_;
        if (at_ == start) fail();
        return file_.substr(start, at_ - start);
    }

    std::string_view take_until(char last) {
        const std::size_t start = at_;
        at_ = std::min(file_.find(last, at_), file_.size());
        if (at_ == file_.size()) fail();
        return file_.substr(start, at_++ - start);
    }

    void read_record(Record& parent, int depth) {
        check_depth(depth);
        work_.check();
        Record& record = parent.children.emplace_back(Record{.name = take_word()});
        expect(':');
        if (peek() == 0) fail();
        read_values(record);
        if (peek() != '{') return;
        ++at_;
        while (peek() != '}') read_record(record, depth + 1);
        ++at_;
    }

    void read_values(Record& record) {
        for (char next = peek(); next != 0 && next != '{' && next != '}'; next = peek()) {
            if (next == ',') {
                ++at_;
            } else if (next == '"') {
                ++at_;
                record.values.push_back({.bytes = take_until('"')});
            } else if (next == '*') {
                take_until('{');
                if (peek() == 'a') take_until(':');
                record.values.push_back({.type = '*', .bytes = take_until('}')});
            } else {
                const std::size_t start = at_;
                const std::string_view word = take_word();
                if (peek() == ':') {
                    at_ = start;
                    return;
                }
                record.values.push_back(read_word(word));
            }
        }
    }

    std::string_view file_;
    Work& work_;
    std::size_t at_ = 0;
};

[[noreturn]] void bad_array(const Record& record) {
    throw Unreadable(std::format("its array \"{:.40}\" is damaged", record.name));
}

template <class T>
T pick(const Value& value) {
    return std::is_integral_v<T> ? static_cast<T>(value.integer) : convert<T>(value.number);
}

template <class T>
std::vector<T> unpack_text(const Record& record) {
    std::vector<T> all;
    const std::string_view text = record.text();
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t start = at;
        while (at < text.size() && text[at] != ',' && !is_space(text[at])) ++at;
        if (at == start) continue;
        if (text[start] == ';') {
            at = std::min(text.find('\n', start), text.size());
            continue;
        }
        const Value value = read_word(text.substr(start, at - start));
        if (value.type != 'D') bad_array(record);
        all.push_back(pick<T>(value));
    }
    return all;
}

template <class T, class Stored>
std::vector<T> unpack_binary(const Record& record) {
    const Value& value = record.value();
    const std::size_t size = value.count * sizeof(Stored);
    // Deflate can't shrink anything more than 1,032 times.
    if (size > value.bytes.size() * (value.compressed ? 1032 : 1)) bad_array(record);
    const char* bytes = value.bytes.data();
    std::unique_ptr<std::uint8_t[]> inflated;
    if (value.compressed && size > 0) {
        inflated = std::make_unique_for_overwrite<std::uint8_t[]>(size);
        std::size_t made = size;
        const auto* const packed = reinterpret_cast<const std::uint8_t*>(bytes);
        if (zng_uncompress(inflated.get(), &made, packed, value.bytes.size()) != Z_OK || made != size)
            bad_array(record);
        bytes = reinterpret_cast<const char*>(inflated.get());
    }
    std::vector<T> all(value.count);
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index] = convert<T>(load<Stored>(bytes + index * sizeof(Stored), value.big_endian));
    }
    return all;
}

template <class T>
std::vector<T> unpack(const Record& record) {
    switch (record.value().type) {
        case '*':
            return unpack_text<T>(record);
        case 'b':
        case 'c':
            return unpack_binary<T, std::uint8_t>(record);
        case 'i':
            return unpack_binary<T, std::int32_t>(record);
        case 'l':
            return unpack_binary<T, std::int64_t>(record);
        case 'f':
            return unpack_binary<T, float>(record);
        case 'd':
            return unpack_binary<T, double>(record);
        default:
            std::vector<T> all(record.values.size());
            std::ranges::transform(record.values, all.begin(), pick<T>);
            return all;
    }
}

}  // namespace

const Record& Record::operator[](std::string_view child) const {
    static const Record absent;
    const auto found = std::ranges::find(children, child, &Record::name);
    return found == children.end() ? absent : *found;
}

const Value& Record::value(std::size_t index) const {
    static constexpr Value absent;
    return index < values.size() ? values[index] : absent;
}

std::vector<double> Record::numbers() const { return unpack<double>(*this); }
std::vector<std::int64_t> Record::integers() const { return unpack<std::int64_t>(*this); }

Tree parse(std::string_view file, Work& work) {
    return file.starts_with("Kaydara FBX Binary") ? BinaryParser(file, work).run() : TextParser(file, work).run();
}

}  // namespace tw::fbx
