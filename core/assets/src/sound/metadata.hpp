#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/sound.hpp>

#include "sound/channels.hpp"
#include "sound/file_window.hpp"

// libsndfile passes on only a part of what a file says beside its samples, and changes some of that.

namespace tw::sound {

/// Takes fields from the front of a block. Past its end, they are empty or 0.
struct Fields {
    std::string_view rest;
    bool is_big_endian = false;

    std::string_view take(std::size_t count) {
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(taken.size());
        return taken;
    }
    std::uint32_t number(std::size_t size) { return (is_big_endian ? big_endian : little_endian)(take(size)); }
};

/// FLAC's tag for WAV's mask, as `Metadata::tags` spells it.
inline constexpr const char* channel_mask_tag = "waveformatextensiblechannelmask";

/// What a file says beside its samples, as it says it.
struct Metadata {
    /// The chunks that hold loops, tuning or speakers, by name.
    std::map<std::string, std::string, std::less<>> chunks;
    bool is_big_endian = false;
    /// The tags that have a meaning here. Their names are in lower case, and only letters.
    std::map<std::string, std::string, std::less<>> tags;
    /// The rate at which the loop tags count, if it is not the sound's.
    std::optional<int> tag_rate;
    /// The layout that the format itself gives, which only a tag overrides.
    std::optional<StoredLayout> layout;
    /// As `SoundInfo::extras`.
    std::set<std::string> extras;

    [[nodiscard]] std::optional<Fields> chunk(std::string_view name) const {
        const auto found = chunks.find(name);
        return found == chunks.end() ? std::nullopt : std::optional(Fields{found->second, is_big_endian});
    }
};

/// Takes in the WAV or AIFF chunk whose body is at `offset`.
void read_chunk(FileWindow& file, std::string_view name, std::uint64_t offset, std::uint64_t size, Metadata& metadata);
void read_vorbis_comments(std::string_view block, Metadata& metadata);
void read_id3(std::string_view tag, Metadata& metadata);

/// Fills in the loops and the tuning of a sound whose rate and length are known.
void describe_loops(const Metadata& metadata, SoundInfo& info);
/// Throws `FileError` for a layout that is stated but not known.
[[nodiscard]] StoredLayout describe_layout(const Metadata& metadata, int channels, const FileWindow& file);

/// The Vorbis comments that state a sound's first loop.
[[nodiscard]] std::vector<std::string> loop_comments(const SoundInfo& info);

}  // namespace tw::sound
