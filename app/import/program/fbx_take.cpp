#include "fbx_take.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>

namespace tw::fbx {
namespace {

using Blend = Take::Layer::Blend;

/// Nine hours at 30 frames a second.
constexpr double max_frames = 1e6;

double read_frame_rate(const Properties& settings) {
    constexpr double ntsc = 1000.0 / 1001;
    // By "TimeMode". 0 stands for the custom rate.
    constexpr std::array<double, 19> rates{30, 120, 100,  60,        50, 48, 30, 30,        30 * ntsc, 30 * ntsc,
                                           25, 24,  1000, 24 * ntsc, 0,  96, 72, 60 * ntsc, 120 * ntsc};
    const auto mode = static_cast<std::size_t>(settings.integer("TimeMode"));
    const double rate = mode < rates.size() && rates[mode] > 0 ? rates[mode] : settings.number("CustomFrameRate");
    return rate > 0 && rate <= 1000 ? rate : 30;
}

double signed_power(double value, double power) {
    return power <= 0 ? 1 : std::copysign(std::pow(std::abs(value), power), value);
}

Vec3 blend(const Take::Layer& layer, std::string_view property, const Vec3& below, const Vec3& value, double weight,
           const AxisOrder& order) {
    if (layer.blend == Blend::replace) return value;
    const bool adds = layer.blend == Blend::add;
    if (property == "Lcl Rotation" && layer.blends_whole_rotations) {
        const Quat lower = from_euler(below, order);
        const Quat upper = from_euler(value, order);
        return to_euler(adds ? lower * slerp({}, upper, weight) : slerp(lower, upper, weight), order);
    }
    const double kept = adds ? 1 : 1 - weight;
    if (property != "Lcl Scaling" || !layer.multiplies_scales) return below * kept + value * weight;
    Vec3 scale;
    for (unsigned axis = 0; axis < 3; ++axis)
        scale[axis] = signed_power(below[axis], kept) * signed_power(value[axis], weight);
    return scale;
}

void add_key_times(const Curve& curve, std::vector<double>& times) {
    const std::span<const Curve::Key> keys = curve.keys();
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const Curve::Key& key = keys[index];
        times.push_back(key.time);
        if (index + 1 == keys.size() || keys[index + 1].value == key.value) continue;
        if (key.interpolation == Curve::Interpolation::hold) times.push_back(keys[index + 1].time - jump_time);
        if (key.interpolation == Curve::Interpolation::hold_next) times.push_back(key.time + jump_time);
    }
}

/// In seconds. Some programs state it only in the "Takes" that FBX 6 had.
std::optional<std::pair<double, double>> stated_span(const File& file, const Object& stack) {
    const Properties& values = stack.properties;
    std::vector<std::pair<double, double>> spans{{values.number("LocalStart"), values.number("LocalStop")},
                                                 {values.number("ReferenceStart"), values.number("ReferenceStop")}};
    for (const Record& take : file.tree().root["Takes"].children) {
        if (take.text() == stack.name)
            spans.emplace_back(take["LocalTime"].value(0).number, take["LocalTime"].value(1).number);
    }
    for (const auto& [start, stop] : spans) {
        if (stop > start) return std::pair(start / ticks_per_second(file), stop / ticks_per_second(file));
    }
    return std::nullopt;
}

void sort_distinct(std::vector<double>& times) {
    std::ranges::sort(times);
    const auto repeats = std::ranges::unique(times, [](double a, double b) { return b - a < same_time; });
    times.erase(repeats.begin(), repeats.end());
}

}  // namespace

Vec3 Take::Property::at(double time, Vec3 rest, const AxisOrder& order) const {
    for (const auto& [layer, curves, constant] : drivers) {
        Vec3 value = constant;
        for (unsigned axis = 0; axis < 3; ++axis) {
            if (curves[axis] != nullptr) value[axis] = curves[axis]->at(time);
        }
        const double percent = layer->weight_curve != nullptr ? layer->weight_curve->at(time) : layer->weight;
        rest = blend(*layer, name, rest, value, std::clamp(percent / 100, 0.0, 1.0), order);
    }
    return rest;
}

bool Take::Property::varies() const {
    return std::ranges::any_of(drivers, [](const Driver& driver) {
        return std::ranges::any_of(driver.curves, [](const Curve* curve) {
            const auto differ = [](const Curve::Key& a, const Curve::Key& b) { return a.value != b.value; };
            return curve != nullptr && std::ranges::adjacent_find(curve->keys(), differ) != curve->keys().end();
        });
    });
}

Take::Take(const File& file, const Object& stack)
    : file_(file), stack_(stack), frame_time_(1 / read_frame_rate(file.settings())) {
    const std::vector<const Object*> layers = stack.all("AnimationLayer");
    const auto is_solo = [](const Object* layer) { return layer->properties.number("Solo") != 0; };
    const bool has_solo = std::ranges::any_of(layers, is_solo);
    for (const Object* const layer : layers) {
        const bool is_base = layer == layers.front();
        if (layer->properties.number("Mute") != 0 || (has_solo && !is_base && !is_solo(layer))) continue;
        const std::int64_t mode = is_base ? 1 : layer->properties.integer("BlendMode");
        layers_.push_back({.object = layer,
                           .blend = mode == 1   ? Blend::replace
                                    : mode == 2 ? Blend::mix
                                                : Blend::add,
                           .weight = layer->properties.number("Weight", 100),
                           .blends_whole_rotations = layer->properties.integer("RotationAccumulationMode") == 0,
                           .multiplies_scales = layer->properties.integer("ScaleAccumulationMode") == 0});
        read_layer(*layer);
    }
    for (Layer& layer : layers_) {
        const auto weight = properties_.find({layer.object, "Weight"});
        if (weight == properties_.end()) continue;
        layer.weight_curve = weight->second.drivers.front().curves[0];
        properties_.erase(weight);
    }
}

const Curve* Take::read_curve(const Object& object) {
    const Curve& curve = curves_.try_emplace(&object, file_, object).first->second;
    return curve.keys().empty() ? nullptr : &curve;
}

void Take::read_layer(const Object& object) {
    constexpr std::array<std::string_view, 3> axes{"d|X", "d|Y", "d|Z"};
    for (const Object* const node : object.all("AnimationCurveNode")) {
        for (const auto& [target, property] : node->outputs) {
            if (property.empty()) continue;
            const double otherwise = property == "Lcl Scaling" ? 1 : 0;
            Driver driver{
                .layer = &layers_.back(),
                .constant = to_vector(target->properties.triple(property, {otherwise, otherwise, otherwise}))};
            driver.constant.x = node->properties.number(std::format("d|{}", property), driver.constant.x);
            for (unsigned axis = 0; axis < 3; ++axis)
                driver.constant[axis] = node->properties.number(axes[axis], driver.constant[axis]);
            for (const Connection& input : node->inputs) {
                if (input.object->kind != "AnimationCurve") continue;
                driver.curves[(std::ranges::find(axes, input.property) - axes.begin()) % 3] = read_curve(*input.object);
            }
            Property& driven = properties_[{target, property}];
            driven.name = property;
            driven.drivers.push_back(driver);
        }
    }
}

const Take::Property* Take::find(const Object* object, std::string_view property) const {
    const auto found = properties_.find({object, property});
    return found == properties_.end() ? nullptr : &found->second;
}

std::vector<double> Take::sample_times(const std::vector<const Property*>& properties) const {
    std::vector<double> times;
    std::size_t distinct = 0;
    for (const Property* const property : properties) {
        for (const Driver& driver : property->drivers) {
            for (const Curve* const curve :
                 {driver.curves[0], driver.curves[1], driver.curves[2], driver.layer->weight_curve}) {
                if (curve != nullptr) add_key_times(*curve, times);
            }
        }
        // Most curves have their keys at the same times.
        if (times.size() < 2 * distinct) continue;
        sort_distinct(times);
        distinct = times.size();
    }
    if (times.empty()) return times;

    const auto [start, stop] =
        stated_span(file_, stack_).value_or(std::pair(std::ranges::min(times), std::ranges::max(times)));
    const double frames = (stop - start) / frame_time_;
    if (!(frames <= max_frames)) throw Unreadable(std::format("the take \"{}\" is over a million frames long", name()));

    std::erase_if(times, [&](double time) { return time < start || time > stop; });
    for (int frame = 0; frame < frames; ++frame) times.push_back(start + frame * frame_time_);
    times.push_back(stop);
    sort_distinct(times);
    return times;
}

}  // namespace tw::fbx
