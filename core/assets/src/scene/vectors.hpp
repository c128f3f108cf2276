#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace tw::scene {

template <class T>
struct Vector3 {
    T x = 0;
    T y = 0;
    T z = 0;

    template <class U>
    [[nodiscard]] Vector3<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }
    friend Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vector3 operator*(Vector3 a, Vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
    friend Vector3 operator*(Vector3 a, T factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
    friend T dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend Vector3 cross(Vector3 a, Vector3 b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    /// A vector with no direction gives zero.
    friend Vector3 unit(Vector3 a) {
        const T square = dot(a, a);
        return std::isnormal(square) ? a * (1 / std::sqrt(square)) : Vector3{};
    }
    friend bool is_finite(Vector3 a) { return std::isfinite(a.x + a.y + a.z); }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

/// An affine transform: where the three axes and the origin go.
template <class T>
struct Affine {
    Vector3<T> x{1, 0, 0};
    Vector3<T> y{0, 1, 0};
    Vector3<T> z{0, 0, 1};
    Vector3<T> origin;

    template <class U>
    [[nodiscard]] Affine<U> as() const {
        return {x.template as<U>(), y.template as<U>(), z.template as<U>(), origin.template as<U>()};
    }
    [[nodiscard]] Vector3<T> direction(Vector3<T> v) const { return x * v.x + y * v.y + z * v.z; }
    [[nodiscard]] Vector3<T> point(Vector3<T> p) const { return direction(p) + origin; }
    [[nodiscard]] bool mirrors() const { return dot(cross(x, y), z) < 0; }

    /// What it does to normals, apart from their length.
    [[nodiscard]] Affine for_normals() const {
        const Affine cofactors{cross(y, z), cross(z, x), cross(x, y), {}};
        const T size =
            std::sqrt(dot(cofactors.x, cofactors.x) + dot(cofactors.y, cofactors.y) + dot(cofactors.z, cofactors.z));
        return cofactors * ((mirrors() ? -1 : 1) / size);
    }

    friend Affine operator*(const Affine& a, const Affine& b) {
        return {a.direction(b.x), a.direction(b.y), a.direction(b.z), a.point(b.origin)};
    }
    friend Affine operator*(const Affine& a, T factor) {
        return {a.x * factor, a.y * factor, a.z * factor, a.origin * factor};
    }
    friend Affine operator+(const Affine& a, const Affine& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z, a.origin + b.origin};
    }
};

using Transform = Affine<double>;

/// From the 16 values of a matrix, column by column.
template <class T>
[[nodiscard]] Transform from_columns(const T* m) {
    return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/// A scale, then a rotation, then a translation.
struct Placement {
    std::array<double, 3> translation{};
    std::array<double, 4> rotation{0, 0, 0, 1};  ///< A quaternion of any length: x, y, z, w.
    std::array<double, 3> scale{1, 1, 1};

    [[nodiscard]] Transform transform() const {
        const auto [x, y, z, w] = rotation;
        const double square = x * x + y * y + z * z + w * w;
        const double k = square > 0 ? 2 / square : 0;
        return {Vec3d{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)} * scale[0],
                Vec3d{k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)} * scale[1],
                Vec3d{k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)} * scale[2],
                {translation[0], translation[1], translation[2]}};
    }
};

/// Clamps to 0 and 1, and gives 0 for what is not a number.
[[nodiscard]] inline float saturate(float value) { return value > 0 ? (value < 1 ? value : 1) : 0; }

}  // namespace tw::scene
