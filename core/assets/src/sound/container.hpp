#pragma once

#include <cstdint>
#include <optional>

#include <tickwork/assets/sound.hpp>

#include "sound/file_window.hpp"
#include "sound/metadata.hpp"

// libsndfile reads half a file without complaint, so each container's own structure is checked here first.

namespace tw::sound {

struct Container {
    SoundFormat format = SoundFormat::wav;
    /// The bytes to decode, without the tags around them.
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    /// The length to tell libsndfile, with zeros after `end`. It guesses the duration of an MP3 that has no header
    /// from this and the first frame's size, and never reads past its guess.
    std::uint64_t padded_size = 0;
    /// The true length, where libsndfile only guesses.
    std::optional<std::uint64_t> frames;
    Metadata metadata;
};

/// Throws `FileError` unless the file is whole.
[[nodiscard]] Container inspect_container(FileWindow& file, Work& work);

void inspect_ogg(FileWindow& file, Container& container, Work& work);
void inspect_mp3(FileWindow& file, Container& container, Work& work);

/// The length of the ID3 tag at `offset`, or 0.
[[nodiscard]] std::uint64_t id3_size(FileWindow& file, std::uint64_t offset);

}  // namespace tw::sound
