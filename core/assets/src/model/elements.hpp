#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tw::gltf {

/// By glTF's own numbers.
enum class Component { int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, uint32 = 5125, float32 = 5126 };

[[nodiscard]] constexpr std::size_t align(std::size_t size, std::size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

/// A scalar, a vector or a matrix.
struct ElementType {
    Component component = Component::float32;
    std::size_t rows = 1;
    std::size_t columns = 1;
    bool normalized = false;

    [[nodiscard]] std::size_t component_size() const;
    /// With the padding that follows each column of a matrix.
    [[nodiscard]] std::size_t size() const;
};

/// An accessor's values, one straight after another.
struct Elements {
    ElementType type;
    std::vector<std::uint8_t> bytes;

    [[nodiscard]] std::size_t count() const { return bytes.size() / type.size(); }
    [[nodiscard]] std::span<const std::uint8_t> element(std::size_t index) const;
    [[nodiscard]] bool is_zero(std::size_t index) const;

    /// A component of a scalar or a vector: as it is stored, and as a shader sees it.
    [[nodiscard]] double stored(std::size_t index, std::size_t row) const;
    [[nodiscard]] float value(std::size_t index, std::size_t row) const;
    /// All components, as a shader sees them. A matrix must be of floats.
    [[nodiscard]] std::vector<float> values() const;

    /// The elements at these indices.
    [[nodiscard]] Elements gather(std::span<const std::uint32_t> indices) const;
};

/// Widens unsigned scalars.
[[nodiscard]] std::vector<std::uint32_t> to_indices(const Elements& elements);

/// Packs indices in 16 bits if they fit. The largest value of a type is reserved, to restart a strip.
[[nodiscard]] Elements from_indices(std::span<const std::uint32_t> indices);

/// Copies `count` elements of `size` bytes between two layouts.
void copy_strided(const std::uint8_t* from, std::size_t from_stride, std::uint8_t* to, std::size_t to_stride,
                  std::size_t size, std::size_t count);

}  // namespace tw::gltf
