#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <string_view>
#include <utility>
#include <vector>

#include "sound/metadata.hpp"

namespace tw::sound {
namespace {

/// A letter for each bit of the mask: left, right, centre, subwoofer, the back pair, the pair beside the centre, back
/// centre, and the side pair.
constexpr std::string_view speaker_letters = "LRCWbdpqBlr";

/// Core Audio's layouts, by the upper half of their tags.
constexpr std::array<std::pair<std::uint32_t, std::string_view>, 38> apple_layouts{{
    {108, "LRbd"},     {109, "LRbdC"},    {110, "LRbdCB"},   {111, "LRbdCBlr"}, {113, "LRC"},      {114, "CLR"},
    {115, "LRCB"},     {116, "CLRB"},     {117, "LRClr"},    {118, "LRlrC"},    {119, "LCRlr"},    {120, "CLRlr"},
    {121, "LRCWlr"},   {122, "LRlrCW"},   {123, "LCRlrW"},   {124, "CLRlrW"},   {125, "LRCWlrB"},  {126, "LRCWlrpq"},
    {127, "CpqLRlrW"}, {128, "LRCWlrbd"}, {129, "LRlrCWpq"}, {131, "LRB"},      {132, "LRlr"},     {133, "LRW"},
    {134, "LRWB"},     {135, "LRWlr"},    {136, "LRCW"},     {137, "LRCWB"},    {138, "LRlrW"},    {139, "LRlrCB"},
    {140, "LRlrCbd"},  {141, "CLRlrB"},   {142, "CLRlrBW"},  {143, "CLRlrbd"},  {144, "CLRlrbdB"}, {148, "LRlrCpq"},
    {149, "CW"},       {150, "LCR"},
}};

/// Core Audio's first 18 labels are the mask's bits. Where there is a rear pair too, its surrounds are at the sides.
StoredLayout from_apple_labels(Fields fields, int channels) {
    constexpr std::uint32_t left_surround = 5, left_side = 10, left_rear = 33;
    std::vector<std::uint32_t> labels;
    for (int channel = 0; channel < channels; ++channel) {
        labels.push_back(fields.number(4));
        fields.take(16);
    }
    const bool has_rear = std::ranges::count(labels, left_rear) > 0;
    for (std::uint32_t& label : labels) {
        if (has_rear && label - left_surround < 2) label += left_side - left_surround;
        if (label - left_rear < 2) label -= left_rear - left_surround;
        label = label - 1 < 18 ? 1U << (label - 1) : 0;
    }
    return layout_from_list(labels);
}

/// AIFF's `CHAN`.
StoredLayout from_apple_layout(Fields fields, int channels, const FileWindow& file) {
    constexpr std::uint32_t by_labels = 0, by_mask = 1, b_format = 107, discrete = 147, unknown = 0xFFFF;
    const std::uint32_t tag = fields.number(4) >> 16;
    const std::uint32_t mask = fields.number(4);
    fields.take(4);
    if (tag == by_labels) return from_apple_labels(fields, channels);
    if (tag == by_mask) return {speakers_from_mask(mask, channels)};
    if (tag == b_format) return {{.kind = Speakers::Kind::b_format}};
    for (const auto& [known, letters] : apple_layouts) {
        if (known != tag || std::ssize(letters) != channels) continue;
        std::vector<std::uint32_t> bits;
        for (const char letter : letters) bits.push_back(1U << speaker_letters.find(letter));
        return layout_from_list(bits);
    }
    if (channels > 2 && tag != discrete && tag != unknown) {
        file.fail(std::format("has Core Audio's speaker layout {}, which is not read: save it as WAV", tag));
    }
    return {speakers_from_mask(0, channels)};
}

}  // namespace

StoredLayout describe_layout(const Metadata& metadata, int channels, const FileWindow& file) {
    constexpr std::uint32_t extensible = 0xFFFE, b_format_guid = 0x11D30721;
    if (const auto tag = metadata.tags.find(channel_mask_tag); tag != metadata.tags.end() && tag->second.size() > 2) {
        const std::string& text = tag->second;
        std::uint32_t mask = 0;
        std::from_chars(text.data() + 2, text.data() + text.size(), mask, 16);
        return {speakers_from_mask(mask, channels)};
    }
    if (metadata.layout) return *metadata.layout;
    if (const auto fields = metadata.chunk("CHAN")) return from_apple_layout(*fields, channels, file);
    auto format = metadata.chunk("fmt ");
    if (!format || format->number(2) != extensible) return {speakers_from_mask(0, channels)};
    format->take(18);
    const std::uint32_t mask = format->number(4);
    format->take(4);
    if (format->number(4) == b_format_guid) return {{.kind = Speakers::Kind::b_format}};
    return {speakers_from_mask(mask, channels)};
}

}  // namespace tw::sound
