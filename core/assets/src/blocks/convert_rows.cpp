#include <cstring>

#include <tickwork/assets/blocks.hpp>

#include "blocks/codecs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/convert_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void add_alpha(const std::uint8_t* rgb, std::uint8_t* rgba, std::size_t count) {
    const hn::ScalableTag<std::uint8_t> bytes;
    std::size_t done = 0;
    for (; done + hn::Lanes(bytes) <= count; done += hn::Lanes(bytes)) {
        hn::Vec<decltype(bytes)> red;
        hn::Vec<decltype(bytes)> green;
        hn::Vec<decltype(bytes)> blue;
        hn::LoadInterleaved3(bytes, rgb + done * 3, red, green, blue);
        hn::StoreInterleaved4(red, green, blue, hn::Set(bytes, 255), bytes, rgba + done * 4);
    }
    for (; done < count; ++done) {
        std::memcpy(rgba + done * 4, rgb + done * 3, 3);
        rgba[done * 4 + 3] = 255;
    }
}

void round_to_halves(const float* values, std::uint16_t* halves, std::size_t count) {
    const hn::ScalableTag<float> floats;
    const hn::Rebind<hwy::float16_t, decltype(floats)> narrow;
    const hn::RebindToUnsigned<decltype(narrow)> bits;
    const auto largest = hn::Set(floats, largest_half);
    for (std::size_t done = 0; done < count; done += hn::Lanes(floats)) {
        const auto clamped = hn::Clamp(hn::LoadN(floats, values + done, count - done), hn::Neg(largest), largest);
        hn::StoreN(hn::BitCast(bits, hn::DemoteTo(narrow, clamped)), bits, halves + done, count - done);
    }
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {

HWY_EXPORT(add_alpha);
HWY_EXPORT(round_to_halves);

void floats_to_halves(const float* floats, std::uint16_t* halves, std::size_t count) {
    HWY_DYNAMIC_DISPATCH(round_to_halves)(floats, halves, count);
}

void rgb_to_rgba(const std::uint8_t* rgb, std::uint32_t* rgba, std::size_t count) {
    HWY_DYNAMIC_DISPATCH(add_alpha)(rgb, reinterpret_cast<std::uint8_t*>(rgba), count);
}

}  // namespace tw::blocks
#endif
