#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tickwork/base/work.hpp>

// The structure of an FBX 7 file, binary or text. Everything here views the file's bytes, which must outlive it.

namespace tw::fbx {

/// What is wrong with a file, in words that can follow "can't be read as FBX: ".
class Unreadable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Value {
    /// The binary format's letter for the type. Text has 'D' for a number, 'S' for a string and '*' for an array.
    char type = 'S';
    bool compressed = false;
    bool big_endian = false;
    /// The length of a binary array.
    std::uint32_t count = 0;
    std::int64_t integer = 0;
    double number = 0;
    /// A string, or an array that is still packed.
    std::string_view bytes;
};

/// What a file is a tree of. Whatever is absent reads as empty.
struct Record {
    std::string_view name;
    std::vector<Value> values;
    std::vector<Record> children;

    /// The first child of that name.
    [[nodiscard]] const Record& operator[](std::string_view child) const;
    [[nodiscard]] bool exists() const { return !name.empty(); }
    [[nodiscard]] const Value& value(std::size_t index = 0) const;
    [[nodiscard]] std::string_view text(std::size_t index = 0) const { return value(index).bytes; }
    /// These unpack the record's array.
    [[nodiscard]] std::vector<double> numbers() const;
    [[nodiscard]] std::vector<std::int64_t> integers() const;
};

struct Tree {
    Record root;
    int version = 0;
    bool is_text = false;
};

/// Arrays are stepped over, not unpacked. Throws `Unreadable`.
[[nodiscard]] Tree parse(std::string_view file, Work& work);

/// The "Properties70" of a record, over the defaults that the file gives for its kind.
class Properties {
public:
    Properties() = default;
    explicit Properties(const Record& owner, const Properties* defaults = nullptr);

    /// Whether the record states it, rather than taking the default.
    [[nodiscard]] bool has(std::string_view name) const { return own_.contains(name); }
    [[nodiscard]] double number(std::string_view name, double otherwise = 0) const;
    [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise = 0) const;
    /// A single number is repeated.
    [[nodiscard]] std::array<double, 3> triple(std::string_view name, std::array<double, 3> otherwise = {}) const;
    [[nodiscard]] std::string_view text(std::string_view name) const;

private:
    [[nodiscard]] const Record* find(std::string_view name) const;

    std::unordered_map<std::string_view, const Record*> own_;
    const Properties* defaults_ = nullptr;
};

struct Object;

struct Connection {
    const Object* object = nullptr;
    /// The property of the receiving object, if it is to one.
    std::string_view property;
};

struct Object {
    const Record& record;
    std::string_view kind;  ///< "Model", "Geometry", "Deformer".
    std::string_view type;  ///< "Mesh", "LimbNode", "Skin".
    std::string name;
    Properties properties;
    /// What is connected to this, and what this is connected to, in the file's order.
    std::vector<Connection> inputs;
    std::vector<Connection> outputs;

    /// An empty `of_type` means any.
    [[nodiscard]] std::vector<const Object*> all(std::string_view of_kind, std::string_view of_type = {}) const;
    [[nodiscard]] const Object* first(std::string_view of_kind, std::string_view of_type = {}) const;
};

/// A file's objects, connected.
class File {
public:
    /// Throws `Unreadable`.
    File(std::string_view bytes, Work& work);
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    [[nodiscard]] const Tree& tree() const { return tree_; }
    [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }
    /// Its inputs are the models at the top of the scene.
    [[nodiscard]] const Object& scene() const { return objects_.front(); }
    [[nodiscard]] const Properties& settings() const { return settings_; }
    /// Programs mean different things by the same properties.
    [[nodiscard]] bool is_from_blender() const;
    [[nodiscard]] bool is_from_maya() const;

private:
    Tree tree_;
    Properties settings_;
    std::unordered_map<std::string_view, Properties> defaults_;
    std::deque<Object> objects_;
};

}  // namespace tw::fbx
