#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <tickwork/base/hash.hpp>

#include "model/elements.hpp"
#include "model/meshopt.hpp"

namespace tw::gltf {

/// What reads an accessor. Each kind needs buffer views of its own.
enum class Use { vertices, triangles, indices, matrices, other };

/// An accessor's values as they go into a compressed stream.
struct Column {
    ElementType type;
    std::size_t count = 0;
    Use use = Use::other;
    StreamFilter filter = StreamFilter::none;
    /// A whole number of strides, before the filter.
    std::vector<std::uint8_t> bytes;
    Digest digest;

    /// That of its stream.
    [[nodiscard]] std::size_t stride() const;
    /// The values as a loader gets them.
    [[nodiscard]] Elements decoded() const;
};

using ColumnRef = std::shared_ptr<const Column>;

/// The exponent of the largest power of two that is no more than `step`, within what the exponential filter holds.
[[nodiscard]] std::int8_t exponent_within(double step);

[[nodiscard]] ColumnRef exact_column(const Elements& elements, Use use);

// Each of these keeps the values exactly if they are not floats, or not of the kind that it rounds.

/// Rounds each component to a multiple of a power of two, and keeps it a float. `exponents` has one for each, and
/// repeats if it is shorter.
[[nodiscard]] ColumnRef grid_column(const Elements& elements, Use use, std::span<const std::int8_t> exponents);
/// As `grid_column`, with a step of at most `step` for all.
[[nodiscard]] ColumnRef grid_column(const Elements& elements, Use use, double step);
/// Normals or tangents, in 8 bits for each of two angles.
[[nodiscard]] ColumnRef direction_column(const Elements& elements);
/// A morph target's changes to normals or tangents.
[[nodiscard]] ColumnRef direction_change_column(const Elements& elements);
/// Quaternions of unit length, to within about this many radians.
[[nodiscard]] ColumnRef rotation_column(const Elements& elements, double tolerance);
/// Vertex colours, in 8 bits only if the dark ones don't suffer.
[[nodiscard]] ColumnRef color_column(const Elements& elements);

/// Joints in 8 bits, if they fit.
[[nodiscard]] ColumnRef joint_column(const Elements& elements);
/// Four skin weights as whole numbers of this unsigned type, with a sum of exactly 1. Nothing if theirs is far from it.
[[nodiscard]] std::optional<Elements> round_weights(const Elements& elements, Component component);

}  // namespace tw::gltf
