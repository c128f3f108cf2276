#include "image/photoshop_resources.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

namespace tw {
namespace {

enum Resource {
    channel_names = 1006,
    old_display_info = 1007,
    icc_profile = 1039,
    transparent_index = 1047,
    version_info = 1057,
    display_info = 1077,
};

constexpr std::size_t most_channels = 56;

ExtraChannel& channel_at(std::vector<ExtraChannel>& channels, std::size_t index) {
    if (index >= channels.size()) channels.resize(index + 1, {.kind = ExtraChannel::Kind::painted});
    return channels[index];
}

/// Each name follows its length, and is in the code page of the machine that saved it.
void read_names(Bytes data, std::vector<ExtraChannel>& channels) {
    for (std::size_t index = 0; !data.empty() && data[0] < data.size() && index < most_channels; ++index) {
        std::string name(to_text(data.subspan(1, data[0])));
        std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
        channel_at(channels, index).name = name;
        data = data.subspan(1 + data[0]);
    }
}

/// Each record has a colour of 10 bytes, an opacity of 2, and then the channel's kind.
void read_kinds(Bytes data, std::size_t record_size, std::vector<ExtraChannel>& channels) {
    constexpr std::size_t kind_offset = 12;
    constexpr int spot = 2;
    for (std::size_t index = 0; index < std::min(data.size() / record_size, most_channels); ++index) {
        ExtraChannel& channel = channel_at(channels, index);
        if (data[index * record_size + kind_offset] == spot) channel.kind = ExtraChannel::Kind::spot;
    }
}

}  // namespace

PhotoshopResources read_photoshop_resources(Source& source, std::uint64_t end) {
    PhotoshopResources resources;
    while (source.position() + 12 <= end) {
        source.skip(4);
        const std::uint64_t id = source.big(2);
        source.skip(source.byte() | 1);  // The name, which with its length is padded to an even size.
        const std::uint64_t size = source.big(4);
        const std::uint64_t next = source.position() + size + size % 2;
        if (id == channel_names) read_names(source.read(size), resources.channels);
        if (id == old_display_info) read_kinds(source.read(size), 14, resources.channels);
        if (id == display_info && size > 4) {
            source.skip(4);  // A version.
            read_kinds(source.read(size - 4), 13, resources.channels);
        }
        if (id == icc_profile) resources.profile = source.read(size);
        if (id == transparent_index && size == 2) resources.transparent_index = source.big(2);
        if (id == version_info && size > 4) resources.claims_merged_image = (source.big(5) & 0xff) != 0;
        source.seek(std::min(next, end));
    }
    source.seek(end);
    return resources;
}

}  // namespace tw
