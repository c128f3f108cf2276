#include "model/column.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include <meshoptimizer.h>

namespace tw::gltf {
namespace {

/// The exponential filter's exponents lie within this of zero, and its mantissas within the other.
constexpr int largest_exponent = 100;
constexpr double largest_mantissa = 0x7FFFFF;

ColumnRef finished(Column column) {
    column.digest = digest_of(column.bytes);
    return std::make_shared<const Column>(std::move(column));
}

bool is_floats(const Elements& elements) {
    return elements.type.component == Component::float32 && elements.type.columns == 1;
}

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52); }

/// A number as `mantissa` times two to the `exponent`.
struct Scaled {
    std::int32_t mantissa = 0;
    int exponent = 0;

    /// The largest exponent that holds the same number.
    [[nodiscard]] int coarsest() const {
        return mantissa == 0 ? largest_exponent : exponent + std::countr_zero(static_cast<std::uint32_t>(mantissa));
    }
    /// Comes as near to `wanted` as it can without changing the number.
    void move_to(int wanted) {
        if (mantissa == 0) exponent = wanted;
        if (const int shift = std::min(wanted, coarsest()) - exponent; shift > 0) {
            mantissa >>= shift;
            exponent += shift;
        }
        for (; exponent > wanted && std::abs(mantissa) * 2 <= largest_mantissa; --exponent) mantissa *= 2;
    }
};

/// Takes a larger exponent if the mantissa would be too long. Nothing if that moves the value by over `most_error`.
std::optional<Scaled> scaled(double value, int exponent, double most_error) {
    for (; exponent <= largest_exponent; ++exponent) {
        const double mantissa = std::rint(value * power_of_two(-exponent));
        if (!(std::abs(mantissa) <= largest_mantissa)) continue;
        if (std::abs(mantissa * power_of_two(exponent) - value) > most_error) break;
        return Scaled{static_cast<std::int32_t>(mantissa), exponent};
    }
    return std::nullopt;
}

/// Each element as four floats, with a length of 1 over the first `length_rows`. Nothing if one's is far from 1.
std::optional<std::vector<float>> unit_vectors(const Elements& elements, std::size_t length_rows) {
    std::vector<float> vectors(elements.count() * 4);
    for (std::size_t index = 0; index < vectors.size() / 4; ++index) {
        const std::span<float> vector(&vectors[index * 4], 4);
        for (std::size_t row = 0; row < elements.type.rows; ++row) vector[row] = elements.value(index, row);
        const std::span<float> part = vector.first(length_rows);
        const float length = std::sqrt(std::inner_product(part.begin(), part.end(), part.begin(), 0.0F));
        if (!(std::abs(length - 1) < 0.02F && std::abs(vector[3]) < 1.02F)) return std::nullopt;
        for (float& value : part) value /= length;
    }
    return vectors;
}

/// In 8 bits, if `is_close` accepts each value and what that makes of it.
std::optional<Elements> to_bytes(const Elements& elements, ElementType type, auto is_close) {
    const bool is_signed = type.component == Component::int8;
    const float unit = !type.normalized ? 1 : is_signed ? 127 : 255;
    Elements rounded{.type = type, .bytes = std::vector<std::uint8_t>(elements.count() * type.rows)};
    for (std::size_t at = 0; at < rounded.bytes.size(); ++at) {
        const float value = elements.value(at / type.rows, at % type.rows);
        const float whole = std::rint(value * unit);
        const bool fits = is_signed ? std::abs(whole) <= 127 : whole >= 0 && whole <= 255;
        if (!fits || !is_close(value, whole / unit)) return std::nullopt;
        rounded.bytes[at] = static_cast<std::uint8_t>(static_cast<int>(whole));
    }
    return rounded;
}

}  // namespace

std::size_t Column::stride() const {
    if (use == Use::vertices) return align(type.size(), 4);
    return use == Use::triangles || use == Use::indices || type.size() % 4 == 0 ? type.size() : 4;
}

Elements Column::decoded() const {
    std::vector<std::uint8_t> filtered = bytes;
    apply_filter(filter, filtered, stride());
    Elements elements{.type = type, .bytes = std::vector<std::uint8_t>(count * type.size())};
    copy_strided(filtered.data(), use == Use::vertices ? stride() : type.size(), elements.bytes.data(), type.size(),
                 type.size(), count);
    return elements;
}

std::int8_t exponent_within(double step) {
    if (!(step > 0)) return -largest_exponent;
    return static_cast<std::int8_t>(std::clamp(std::ilogb(step), -largest_exponent, largest_exponent));
}

ColumnRef exact_column(const Elements& elements, Use use) {
    if ((use == Use::triangles || use == Use::indices) && elements.type.component == Component::uint8)
        return exact_column(from_indices(to_indices(elements)), use);
    Column column{.type = elements.type, .count = elements.count(), .use = use};
    const std::size_t size = elements.type.size();
    const std::size_t spacing = use == Use::vertices ? column.stride() : size;
    column.bytes.resize(align(column.count * spacing, column.stride()));
    copy_strided(elements.bytes.data(), size, column.bytes.data(), spacing, size, column.count);
    return finished(std::move(column));
}

ColumnRef grid_column(const Elements& elements, Use use, std::span<const std::int8_t> exponents) {
    if (!is_floats(elements)) return exact_column(elements, use);
    const std::vector<float> values = elements.values();
    const std::size_t rows = elements.type.rows;
    Column column{.type = elements.type,
                  .count = elements.count(),
                  .use = use,
                  .filter = StreamFilter::exponential,
                  .bytes = std::vector<std::uint8_t>(elements.bytes.size())};
    std::vector<Scaled> numbers(column.count);
    const auto asked_of = [&](std::size_t at) -> int {
        return exponents[at < exponents.size() ? at : at % exponents.size()];
    };
    for (std::size_t row = 0; row < rows; ++row) {
        // The codec stores how each byte differs from the last element's, so most values should share an exponent.
        int usual = -largest_exponent;
        for (std::size_t at = row; at < exponents.size(); at += rows) usual = std::max<int>(usual, exponents[at]);
        if (row >= exponents.size()) usual = asked_of(row);
        int coarsest = largest_exponent;
        for (std::size_t index = 0; index < column.count; ++index) {
            const std::size_t at = index * rows + row;
            const std::optional<Scaled> number = scaled(values[at], asked_of(at), power_of_two(usual - 1));
            if (!number) return exact_column(elements, use);
            numbers[index] = *number;
            coarsest = std::min(coarsest, number->coarsest());
        }
        for (std::size_t index = 0; index < column.count; ++index) {
            numbers[index].move_to(coarsest == largest_exponent ? usual : std::max(usual, coarsest));
            const std::uint32_t word = (static_cast<std::uint32_t>(numbers[index].mantissa) & 0xFFFFFF) |
                                       static_cast<std::uint32_t>(numbers[index].exponent) << 24;
            std::memcpy(&column.bytes[(index * rows + row) * sizeof word], &word, sizeof word);
        }
    }
    return finished(std::move(column));
}

ColumnRef grid_column(const Elements& elements, Use use, double step) {
    return grid_column(elements, use, std::array{exponent_within(step)});
}

ColumnRef direction_column(const Elements& elements) {
    const bool is_rounded = elements.type.component == Component::int8 && elements.type.normalized;
    const bool is_vector = elements.type.rows >= 3 && elements.type.columns == 1;
    const auto vectors = is_vector && (is_rounded || is_floats(elements)) ? unit_vectors(elements, 3) : std::nullopt;
    if (!vectors) return exact_column(elements, Use::vertices);
    Column column{.type = {.component = Component::int8, .rows = elements.type.rows, .normalized = true},
                  .count = elements.count(),
                  .use = Use::vertices,
                  .filter = StreamFilter::octahedral,
                  .bytes = std::vector<std::uint8_t>(vectors->size())};
    meshopt_encodeFilterOct(column.bytes.data(), column.count, 4, 8, vectors->data());
    if (is_rounded && column.decoded().bytes != elements.bytes) return exact_column(elements, Use::vertices);
    return finished(std::move(column));
}

ColumnRef direction_change_column(const Elements& elements) {
    if (!is_floats(elements)) return exact_column(elements, Use::vertices);
    const ElementType type{.component = Component::int8, .rows = elements.type.rows, .normalized = true};
    const std::optional<Elements> rounded = to_bytes(elements, type, [](float, float) { return true; });
    return rounded ? exact_column(*rounded, Use::vertices) : grid_column(elements, Use::vertices, 1.0 / 128);
}

ColumnRef rotation_column(const Elements& elements, double tolerance) {
    const auto vectors = is_floats(elements) && elements.type.rows == 4 ? unit_vectors(elements, 4) : std::nullopt;
    // With n bits, a rotation is off by up to about 2.4 / 2^n radians. There are 16, and one too few is no harm.
    const int needed = -exponent_within(tolerance / 2.4);
    if (!vectors || needed > 17) return exact_column(elements, Use::other);
    Column column{.type = {.component = Component::int16, .rows = 4, .normalized = true},
                  .count = elements.count(),
                  .filter = StreamFilter::quaternion,
                  .bytes = std::vector<std::uint8_t>(vectors->size() * 2)};
    const int bits = std::clamp(needed, 10, 16);
    meshopt_encodeFilterQuat(column.bytes.data(), column.count, 8, bits, vectors->data());
    return finished(std::move(column));
}

ColumnRef color_column(const Elements& elements) {
    if (elements.type.columns > 1) return exact_column(elements, Use::vertices);
    // They are linear, and a screen shows about their square roots.
    const auto is_close = [](float value, float rounded) {
        return std::abs(std::sqrt(std::max(value, 0.0F)) - std::sqrt(std::abs(rounded))) <= 1.0F / 255;
    };
    const ElementType type{.component = Component::uint8, .rows = elements.type.rows, .normalized = true};
    if (const std::optional<Elements> rounded = to_bytes(elements, type, is_close))
        return exact_column(*rounded, Use::vertices);
    return grid_column(elements, Use::vertices, 1.0 / 4096);
}

ColumnRef joint_column(const Elements& elements) {
    if (elements.type.component != Component::uint16 || elements.type.columns > 1)
        return exact_column(elements, Use::vertices);
    const ElementType type{.component = Component::uint8, .rows = elements.type.rows};
    return exact_column(to_bytes(elements, type, std::equal_to<>()).value_or(elements), Use::vertices);
}

std::optional<Elements> round_weights(const Elements& elements, Component component) {
    if (elements.type.rows != 4 || elements.type.columns != 1) return std::nullopt;
    Elements rounded{.type = {.component = component, .rows = 4, .normalized = true}};
    const std::size_t size = rounded.type.component_size();
    const int unit = (1 << (8 * size)) - 1;
    const std::vector<float> values = elements.values();
    rounded.bytes.resize(values.size() * size);
    for (std::size_t first = 0; first < values.size(); first += 4) {
        const std::span<const float> weights(&values[first], 4);
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        if (!(std::abs(sum - 1) < 1e-3) || std::ranges::min(weights) < 0) return std::nullopt;
        std::array<int, 4> wholes{};
        std::array<double, 4> remainders{};
        for (std::size_t at = 0; at < 4; ++at) {
            wholes[at] = static_cast<int>(weights[at] / sum * unit);
            remainders[at] = weights[at] / sum * unit - wholes[at];
        }
        for (int left = unit - std::accumulate(wholes.begin(), wholes.end(), 0); left > 0; --left) {
            auto* const largest = std::ranges::max_element(remainders);
            ++wholes[largest - remainders.begin()];
            *largest = -1;
        }
        for (std::size_t at = 0; at < 4; ++at) std::memcpy(&rounded.bytes[(first + at) * size], &wholes[at], size);
    }
    return rounded;
}

}  // namespace tw::gltf
