#include "fbx_curve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tw::fbx {
namespace {

using Key = Curve::Key;
using Interpolation = Curve::Interpolation;

/// The bits of "KeyAttrFlags".
enum Flag : std::uint32_t {
    is_constant = 0x2,
    is_cubic = 0x8,
    takes_next = 0x100,
    is_tcb = 0x200,
    has_own_slopes = 0x400,
    flat_beside_equal = 0x1000,
    ignores_spacing = 0x2000,
    never_overshoots = 0x4000,
    right_is_weighted = 0x1000000,
    next_is_weighted = 0x2000000,
    has_velocity = 0x30000000,
};

/// What a run of keys shares.
struct Attributes {
    std::uint32_t flags = 0;
    /// The right slope, the next key's left slope, two weights and two velocities. An automatic key has biases in
    /// place of the slopes, and a TCB key has its tension, continuity and bias first.
    std::array<float, 4> data{};

    [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
};

[[noreturn]] void damaged() { throw Unreadable("an animation curve is damaged"); }

std::vector<Attributes> read_attributes(const Tree& tree, const Record& curve, std::size_t key_count) {
    const std::vector<std::int64_t> flags = curve["KeyAttrFlags"].integers();
    const std::vector<std::int64_t> counts = curve["KeyAttrRefCount"].integers();
    const std::vector<double> data = curve["KeyAttrDataFloat"].numbers();
    if (counts.size() < flags.size() || data.size() < 4 * flags.size()) damaged();
    std::vector<Attributes> all;
    for (std::size_t run = 0; run < flags.size(); ++run) {
        Attributes attributes{.flags = static_cast<std::uint32_t>(flags[run])};
        for (std::size_t index = 0; index < 4; ++index) {
            // Since 7.2, text has the bits of each float as a whole number.
            const double number = data[4 * run + index];
            const bool is_bits =
                tree.is_text && tree.version >= 7200 && number == std::floor(number) && std::abs(number) < 0x1p32;
            attributes.data[index] =
                is_bits ? std::bit_cast<float>(static_cast<std::uint32_t>(static_cast<std::int64_t>(number)))
                        : static_cast<float>(number);
        }
        if (counts[run] < 0) damaged();
        all.insert(all.end(), std::min<std::uint64_t>(counts[run], key_count - all.size()), attributes);
    }
    all.resize(key_count, all.empty() ? Attributes() : all.back());
    return all;
}

double slope_between(const Key& from, const Key& to) { return (to.value - from.value) / (to.time - from.time); }

/// A key with its neighbours. One at an end of the curve lacks one.
struct Neighbours {
    const Key* before;
    const Key& key;
    const Key* after;

    [[nodiscard]] bool is_end() const { return before == nullptr || after == nullptr; }
    [[nodiscard]] double slope_in() const { return before != nullptr ? slope_between(*before, key) : 0; }
    [[nodiscard]] double slope_out() const { return after != nullptr ? slope_between(key, *after) : 0; }
};

/// The slope of a key whose tangent the file leaves to the reader. `bias` leans it towards one neighbour, in percent.
double automatic_slope(const Neighbours& around, const Attributes& attributes, double bias) {
    const auto is_level = [&](const Key* other) { return other != nullptr && other->value == around.key.value; };
    if (attributes.has(flat_beside_equal) && (is_level(around.before) || is_level(around.after))) return 0;
    if (attributes.has(never_overshoots) && around.is_end()) return 0;

    const double in = around.slope_in();
    const double out = around.slope_out();
    double slope = around.is_end() ? in + out : slope_between(*around.before, *around.after);
    if (!attributes.has(ignores_spacing)) {
        double lean = 0;
        if (!around.is_end()) {
            const double share = (around.key.time - around.before->time) / (around.after->time - around.before->time);
            slope = (slope + std::lerp(in, out, share)) / 2;
            lean = (bias > 0 ? out : in) - slope;
        }
        // Past 500 %, a bias also steepens the slope by an amount of its own.
        const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
        slope += lean * std::abs(bias) / 100 + std::copysign(40 * excess * excess, std::abs(lean) > 1e-5 ? lean : bias);
    }
    if (!attributes.has(never_overshoots)) return slope;
    const double sign = slope < 0 ? -1 : 1;
    const double most = std::min(sign * in / around.key.left.weight, sign * out / around.key.right.weight);
    return most > 0 ? sign * std::min(sign * slope, most) : 0;
}

/// Kochanek and Bartels' tangents.
void set_tcb_slopes(Key& key, const Neighbours& around, const Attributes& attributes) {
    const double continuity = attributes.data[1];
    const double bias = attributes.data[2];
    const double share = (1 - attributes.data[0]) * (around.is_end() ? 1 : 0.5);
    const double in = share * (1 + bias) * around.slope_in();
    const double out = share * (1 - bias) * around.slope_out();
    key.left.slope = (1 - continuity) * in + (1 + continuity) * out;
    key.right.slope = (1 + continuity) * in + (1 - continuity) * out;
}

/// The keys before `index` have their tangents, and have given this one its left.
void set_tangents(std::vector<Key>& keys, std::size_t index, const Attributes& attributes) {
    Key& key = keys[index];
    Key* const next = index + 1 < keys.size() ? &keys[index + 1] : nullptr;
    const Neighbours around{index > 0 && keys[index - 1].time < key.time ? &keys[index - 1] : nullptr, key,
                            next != nullptr && next->time > key.time ? next : nullptr};
    if (attributes.has(is_constant)) {
        key.interpolation = attributes.has(takes_next) ? Interpolation::hold_next : Interpolation::hold;
        return;
    }
    if (!attributes.has(is_cubic)) {
        key.right.slope = around.slope_out();
        if (next != nullptr) next->left.slope = key.right.slope;
        return;
    }
    key.interpolation = Interpolation::cubic;
    if (attributes.has(is_tcb)) {
        set_tcb_slopes(key, around, attributes);
        return;
    }
    if (attributes.has(has_velocity) && std::bit_cast<std::uint32_t>(attributes.data[3]) != 0) {
        throw Unreadable("an animation curve has keys with a velocity, which is not evaluated: bake the animation");
    }
    const auto weights = std::bit_cast<std::uint32_t>(attributes.data[2]);
    if (attributes.has(right_is_weighted)) key.right.weight = std::min((weights & 0xFFFF) / 9999.0, 1.0);
    if (next != nullptr) {
        if (attributes.has(next_is_weighted)) next->left.weight = std::min((weights >> 16) / 9999.0, 1.0);
        next->left.slope = attributes.data[1];
    }
    key.right.slope = attributes.data[0];
    if (attributes.has(has_own_slopes)) return;
    // Only a cubic key holds a bias for the next.
    const bool has_left_bias = index > 0 && keys[index - 1].interpolation == Interpolation::cubic;
    key.left.slope = automatic_slope(around, attributes, has_left_bias ? -key.left.slope : 0);
    key.right.slope = automatic_slope(around, attributes, key.right.slope);
}

double bezier(double a, double b, double c, double d, double t) {
    const double s = 1 - t;
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

double cubic_between(const Key& from, const Key& to, double share) {
    double t = share;
    if (from.right.weight != Curve::Tangent().weight || to.left.weight != Curve::Tangent().weight) {
        // Weights bend time too, which still only rises.
        t = 0.5;
        for (int halving = 2; halving < 32; ++halving) {
            const bool is_early = bezier(0, from.right.weight, 1 - to.left.weight, 1, t) < share;
            t += std::ldexp(is_early ? 1.0 : -1.0, -halving);
        }
    }
    const double span = to.time - from.time;
    return bezier(from.value, from.value + from.right.slope * from.right.weight * span,
                  to.value - to.left.slope * to.left.weight * span, to.value, t);
}

}  // namespace

double ticks_per_second(const File& file) {
    const Record& header = file.tree().root["FBXHeaderExtension"];
    const Record& definition = header["OtherFlags"]["TCDefinition"];
    const bool is_new =
        header["FBXHeaderVersion"].value().integer >= 1004 && definition.exists() && definition.value().integer != 127;
    return is_new ? 141'120'000 : 46'186'158'000;
}

Curve::Curve(const File& file, const Object& curve) {
    const std::vector<double> times = curve.record["KeyTime"].numbers();
    const std::vector<double> values = curve.record["KeyValueFloat"].numbers();
    if (times.size() != values.size() || !std::ranges::is_sorted(times)) damaged();
    const double rate = ticks_per_second(file);
    keys_.reserve(times.size());
    for (std::size_t index = 0; index < times.size(); ++index) {
        if (!std::isfinite(times[index])) damaged();
        keys_.push_back({.time = times[index] / rate, .value = values[index]});
    }
    const std::vector<Attributes> attributes = read_attributes(file.tree(), curve.record, keys_.size());
    for (std::size_t index = 0; index < keys_.size(); ++index) set_tangents(keys_, index, attributes[index]);

    const auto read_extrapolation = [](const Record& record) {
        if (!record.exists()) return Extrapolation();
        const Value& type = record["Type"].value();
        return Extrapolation{type.bytes.empty() ? static_cast<char>(type.integer) : type.bytes.front(),
                             record["Repetition"].exists() ? record["Repetition"].value().integer : -1};
    };
    before_ = read_extrapolation(curve.record["Pre-Extrapolation"]);
    after_ = read_extrapolation(curve.record["Post-Extrapolation"]);
}

double Curve::at(double time) const {
    const bool is_before = time < keys_.front().time - same_time;
    return is_before || time > keys_.back().time + same_time ? beyond_keys(time, is_before) : between_keys(time);
}

double Curve::between_keys(double time) const {
    const auto to = std::ranges::upper_bound(keys_, time + same_time, {}, &Key::time);
    if (to == keys_.begin()) return to->value;
    const Key& from = *(to - 1);
    if (to == keys_.end() || time < from.time + same_time || from.interpolation == Interpolation::hold)
        return from.value;
    if (from.interpolation == Interpolation::hold_next) return to->value;
    const double share = (time - from.time) / (to->time - from.time);
    return from.interpolation == Interpolation::cubic ? cubic_between(from, *to, share)
                                                      : std::lerp(from.value, to->value, share);
}

double Curve::beyond_keys(double time, bool is_before) const {
    const auto [type, repeats] = is_before ? before_ : after_;
    const Key& near_end = is_before ? keys_.front() : keys_.back();
    const Key& far_end = is_before ? keys_.back() : keys_.front();
    if (type == 'K')
        return near_end.value + (is_before ? near_end.right : near_end.left).slope * (time - near_end.time);
    // The others repeat the keys: plainly, mirrored, or each time from where they ended.
    if ((type != 'R' && type != 'M' && type != 'A') || repeats == 0 || near_end.time == far_end.time)
        return near_end.value;

    const double length = std::abs(near_end.time - far_end.time);
    const double distance = std::abs(time - near_end.time);
    double whole = std::floor((distance + same_time / 2) / length);
    if (repeats > 0) whole = std::min(whole, static_cast<double>(repeats - 1));
    double share = std::clamp(distance / length - whole, 0.0, 1.0);
    if (type == 'M' && std::fmod(whole, 2) == 0) share = 1 - share;
    const double value = between_keys(std::lerp(far_end.time, near_end.time, share));
    return type == 'A' ? value + (whole + 1) * (near_end.value - far_end.value) : value;
}

}  // namespace tw::fbx
