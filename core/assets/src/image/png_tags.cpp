#include "image/png_tags.hpp"

#include <zlib-ng.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <initializer_list>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "image/coded_color.hpp"

namespace tw {
namespace {

/// The first chunk of each name that is of use.
using Chunks = std::map<std::string, std::vector<std::uint8_t>>;

Chunks read_chunks(Source& source) {
    Chunks chunks;
    bool before_pixels = true;
    for (std::uint64_t next = 8; next + 12 <= source.size();) {
        source.seek(next);
        const std::uint64_t size = source.big(4);
        const std::string name = source.text(4);
        if (name == "IEND" || size > source.left()) break;
        before_pixels = before_pixels && name != "IDAT";
        const bool describes_pixels = name == "iCCP" || name == "cICP" || name == "sRGB" || name == "gAMA" ||
                                      name == "cHRM" || name == "acTL" || name == "fcTL";
        if (name == "eXIf" || (before_pixels && describes_pixels)) chunks.emplace(name, source.read(size));
        next += 12 + size;
    }
    return chunks;
}

/// One of the four-byte numbers that the data starts with, or 0 if it is too short.
std::int64_t number_at(Bytes data, std::size_t index) {
    if (data.size() < 4 * (index + 1)) return 0;
    std::int64_t number = 0;
    for (const std::uint8_t byte : data.subspan(4 * index, 4)) number = number << 8 | byte;
    return number;
}

/// Unpacks an iCCP chunk: a name, a zero, the method and a zlib stream. Some writers never close the stream, so what
/// counts is that the profile has the size that it starts with. One that doesn't is returned as a damaged profile,
/// which fails only an image that needs it.
std::vector<std::uint8_t> unpack_profile(Bytes chunk) {
    constexpr std::size_t largest_profile = 16 << 20;
    const Bytes packed = chunk.subspan(std::min(to_text(chunk).find('\0') + 2, chunk.size()));
    const std::size_t room = std::min(packed.size() * best_deflate_ratio, largest_profile);
    const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(room);
    zng_stream stream{};
    if (zng_inflateInit(&stream) != Z_OK) throw std::bad_alloc();
    stream.next_in = packed.data();
    stream.avail_in = static_cast<std::uint32_t>(packed.size());
    stream.next_out = buffer.get();
    stream.avail_out = static_cast<std::uint32_t>(room);
    const int status = zng_inflate(&stream, Z_SYNC_FLUSH);
    const Bytes profile(buffer.get(), stream.total_out);
    zng_inflateEnd(&stream);
    const bool whole = status == Z_STREAM_END || (status == Z_OK && number_at(profile, 0) <= std::ssize(profile));
    if (!whole || profile.empty()) return {0};
    return {profile.begin(), profile.end()};
}

/// Many programs write gAMA and cHRM without meaning them, so like game engines we take the values as stored.
void note_ignored_color(const Chunks& chunks, Decoded& decoded) {
    const auto note_unless = [&](const char* name, const char* what, std::initializer_list<std::int64_t> of_srgb) {
        const auto chunk = chunks.find(name);
        if (chunk == chunks.end()) return;
        for (std::size_t index = 0; const std::int64_t value : of_srgb) {
            if (std::abs(number_at(chunk->second, index++) - value) <= 1500) continue;
            decoded.notes.push_back(std::format("Its {} chunk, which is not sRGB's, was ignored.", what));
            return;
        }
    };
    note_unless("gAMA", "gamma", {45455});
    note_unless("cHRM", "chromaticity", {31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000});  // White, R, G, B.
}

}  // namespace

void read_png_tags(Source& source, Decoded& decoded) {
    const std::uint64_t position = source.position();
    Chunks chunks = read_chunks(source);
    source.seek(position);

    // With no frame control before them, the pixels that would be read are not even the animation's one frame.
    if (chunks.contains("acTL") && (number_at(chunks["acTL"], 0) > 1 || !chunks.contains("fcTL"))) {
        source.fail("is an animated PNG, and only still ones are read");
    }
    if (chunks.contains("eXIf")) decoded.orientation = exif_orientation(chunks["eXIf"]);
    if (const Bytes codes = chunks["cICP"]; codes.size() == 4) {
        decoded.profile = profile_of({.primaries = codes[0], .curve = codes[1], .full_range = codes[3] != 0}, source);
    }
    if (decoded.profile.empty() && chunks.contains("iCCP")) decoded.profile = unpack_profile(chunks["iCCP"]);
    if (decoded.profile.empty() && !chunks.contains("sRGB")) note_ignored_color(chunks, decoded);
}

}  // namespace tw
