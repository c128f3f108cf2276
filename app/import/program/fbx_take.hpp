#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fbx_curve.hpp"
#include "transform.hpp"

namespace tw::fbx {

/// A jump in a curve is sampled on both sides, this many seconds apart.
inline constexpr double jump_time = 5e-4;

/// An "AnimationStack": layers of curves that drive properties.
class Take {
public:
    struct Layer {
        const Object* object = nullptr;
        enum class Blend { add, replace, mix } blend = Blend::add;
        double weight = 100;
        const Curve* weight_curve = nullptr;
        /// Otherwise each number is blended alone.
        bool blends_whole_rotations = true;
        bool multiplies_scales = true;
    };

    /// What one layer does to one property.
    struct Driver {
        const Layer* layer = nullptr;
        std::array<const Curve*, 3> curves{};
        /// For the axes that have no curve.
        Vec3 constant;
    };

    /// A property that the take drives.
    struct Property {
        std::string_view name;
        std::vector<Driver> drivers;

        /// `order` matters only to a rotation. A single number is in `x`.
        [[nodiscard]] Vec3 at(double time, Vec3 rest, const AxisOrder& order = xyz_order) const;
        [[nodiscard]] bool varies() const;
    };

    Take(const File& file, const Object& stack);
    Take(const Take&) = delete;
    Take& operator=(const Take&) = delete;

    [[nodiscard]] const std::string& name() const { return stack_.name; }
    [[nodiscard]] const Property* find(const Object* object, std::string_view property) const;
    [[nodiscard]] const auto& properties() const { return properties_; }
    [[nodiscard]] double frame_time() const { return frame_time_; }

    /// The times that show all that these properties do in the take's span: its frames, their keys, and their jumps.
    [[nodiscard]] std::vector<double> sample_times(const std::vector<const Property*>& properties) const;

private:
    void read_layer(const Object& object);
    const Curve* read_curve(const Object& object);

    const File& file_;
    const Object& stack_;
    double frame_time_;
    std::deque<Layer> layers_;
    std::map<const Object*, Curve> curves_;
    std::map<std::pair<const Object*, std::string_view>, Property> properties_;
};

}  // namespace tw::fbx
