#include <tickwork/assets/sound.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <tickwork/base/text.hpp>

#include "sound/reader.hpp"

namespace tw {
namespace {

constexpr std::array<std::string_view, 9> extensions{".wav", ".aif", ".aiff", ".aifc", ".flac",
                                                     ".ogg", ".oga", ".opus", ".mp3"};
constexpr std::array<SoundFormat, extensions.size()> extension_formats{
    SoundFormat::wav, SoundFormat::aiff, SoundFormat::aiff, SoundFormat::aiff, SoundFormat::flac,
    SoundFormat::ogg, SoundFormat::ogg,  SoundFormat::ogg,  SoundFormat::mp3};

}  // namespace

std::string_view format_name(SoundFormat format) {
    constexpr std::array<std::string_view, 5> names{"WAV", "AIFF", "FLAC", "Ogg", "MP3"};
    return names[static_cast<std::size_t>(format)];
}

std::span<const std::string_view> sound_extensions() { return extensions; }

std::optional<SoundFormat> sound_format_by_name(const std::filesystem::path& file) {
    const auto* const found = std::ranges::find(extensions, ascii_lower(file.extension().string()));
    if (found == extensions.end()) return std::nullopt;
    return extension_formats[found - extensions.begin()];
}

SoundInfo read_sound_info(const std::filesystem::path& file, Work& work) { return sound::Reader(file, work).info(); }

double to_decibels(double magnitude) { return 20 * std::log10(magnitude); }

}  // namespace tw
