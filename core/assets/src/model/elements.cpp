#include "model/elements.hpp"

#include <algorithm>
#include <cstring>

namespace tw::gltf {
namespace {

template <class T>
T load(const std::uint8_t* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

}  // namespace

std::size_t ElementType::component_size() const {
    if (component == Component::int8 || component == Component::uint8) return 1;
    return component == Component::int16 || component == Component::uint16 ? 2 : 4;
}

std::size_t ElementType::size() const {
    const std::size_t column = rows * component_size();
    return columns == 1 ? column : columns * align(column, 4);
}

std::span<const std::uint8_t> Elements::element(std::size_t index) const {
    return std::span(bytes).subspan(index * type.size(), type.size());
}

bool Elements::is_zero(std::size_t index) const {
    return std::ranges::all_of(element(index), [](std::uint8_t byte) { return byte == 0; });
}

double Elements::stored(std::size_t index, std::size_t row) const {
    const std::uint8_t* const at = &bytes[(index * type.rows + row) * type.component_size()];
    switch (type.component) {
        case Component::int8:
            return load<std::int8_t>(at);
        case Component::uint8:
            return *at;
        case Component::int16:
            return load<std::int16_t>(at);
        case Component::uint16:
            return load<std::uint16_t>(at);
        case Component::uint32:
            return load<std::uint32_t>(at);
        case Component::float32:
            break;
    }
    return load<float>(at);
}

float Elements::value(std::size_t index, std::size_t row) const {
    if (!type.normalized || type.component == Component::float32) return static_cast<float>(stored(index, row));
    const bool is_signed = type.component == Component::int8 || type.component == Component::int16;
    const std::uint64_t largest = (std::uint64_t{1} << (8 * type.component_size() - (is_signed ? 1 : 0))) - 1;
    return static_cast<float>(std::max(-1.0, stored(index, row) / largest));
}

std::vector<float> Elements::values() const {
    const std::size_t width = type.rows * type.columns;
    std::vector<float> all(count() * width);
    if (type.component == Component::float32) {
        std::memcpy(all.data(), bytes.data(), bytes.size());
        return all;
    }
    for (std::size_t index = 0, end = count(); index < end; ++index) {
        for (std::size_t row = 0; row < type.rows; ++row) all[index * width + row] = value(index, row);
    }
    return all;
}

Elements Elements::gather(std::span<const std::uint32_t> indices) const {
    const std::size_t size = type.size();
    Elements gathered{.type = type, .bytes = std::vector<std::uint8_t>(indices.size() * size)};
    for (std::size_t at = 0; at < indices.size(); ++at) {
        std::memcpy(&gathered.bytes[at * size], &bytes[indices[at] * size], size);
    }
    return gathered;
}

std::vector<std::uint32_t> to_indices(const Elements& elements) {
    std::vector<std::uint32_t> indices(elements.count());
    for (std::size_t at = 0; at < indices.size(); ++at)
        indices[at] = static_cast<std::uint32_t>(elements.stored(at, 0));
    return indices;
}

Elements from_indices(std::span<const std::uint32_t> indices) {
    const bool are_short = std::ranges::all_of(indices, [](std::uint32_t index) { return index < 0xFFFF; });
    Elements elements{.type = {.component = are_short ? Component::uint16 : Component::uint32}};
    const std::size_t size = elements.type.size();
    elements.bytes.resize(indices.size() * size);
    copy_strided(reinterpret_cast<const std::uint8_t*>(indices.data()), sizeof(std::uint32_t), elements.bytes.data(),
                 size, size, indices.size());
    return elements;
}

void copy_strided(const std::uint8_t* from, std::size_t from_stride, std::uint8_t* to, std::size_t to_stride,
                  std::size_t size, std::size_t count) {
    if (from_stride == size && to_stride == size) {
        std::copy_n(from, size * count, to);
        return;
    }
    for (std::size_t index = 0; index < count; ++index) {
        std::memcpy(to + index * to_stride, from + index * from_stride, size);
    }
}

}  // namespace tw::gltf
