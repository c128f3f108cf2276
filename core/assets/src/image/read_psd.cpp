#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "image/channel_store.hpp"
#include "image/decoders.hpp"
#include "image/extra_channels.hpp"
#include "image/float_profile.hpp"
#include "image/packed_pixels.hpp"
#include "image/photoshop_resources.hpp"
#include "image/pixels.hpp"

// Reads the merged image that follows a document's layers.

namespace tw {
namespace {

enum Mode { grey = 1, indexed = 2, rgb = 3, cmyk = 4 };

struct Document {
    bool large = false;  ///< A PSB, in which some lengths take twice the bytes.
    int channels = 0;
    std::int64_t height = 0;
    std::int64_t width = 0;
    int depth = 0;
    int mode = 0;
    Palette palette;
    PhotoshopResources resources;
    bool has_layers = false;
    ExtraChannels extras;

    [[nodiscard]] int colors() const { return mode == rgb || mode == cmyk ? mode : 1; }
    [[nodiscard]] bool has_alpha() const { return extras.alpha().has_value(); }
    [[nodiscard]] int length_size() const { return large ? 8 : 4; }
};

Document read_header(Source& source) {
    source.seek(4);
    const std::uint64_t version = source.big(2);
    source.skip(6);
    Document document{.large = version == 2,
                      .channels = static_cast<int>(source.big(2)),
                      .height = static_cast<std::int64_t>(source.big(4)),
                      .width = static_cast<std::int64_t>(source.big(4)),
                      .depth = static_cast<int>(source.big(2)),
                      .mode = static_cast<int>(source.big(2))};
    if (version != 1 && version != 2) source.fail(std::format("is a PSD of unknown version {}", version));
    if (document.mode < grey || document.mode > cmyk) source.fail("is a PSD that is not grey, RGB, indexed or CMYK");
    const bool is_float = document.depth == 32 && (document.mode == grey || document.mode == rgb);
    if (!is_float && document.depth != 8 && (document.depth != 16 || document.mode == indexed)) {
        source.fail(std::format("is a PSD of {} bits a channel: save it with 8 or 16", document.depth));
    }
    if (document.channels < document.colors() || document.channels > 56) {
        source.fail(std::format("is a damaged PSD: it has {} channels", document.channels));
    }
    return document;
}

/// Reads a section's length and returns where it ends.
std::uint64_t open_section(Source& source, int length_size) {
    const std::uint64_t length = source.big(length_size);
    source.require(length);
    return source.position() + length;
}

void read_palette(Source& source, Document& document) {
    const std::uint64_t end = open_section(source, 4);
    if (document.mode == indexed) {
        if (end - source.position() < 768) source.fail("is a damaged PSD: it has no palette");
        const std::vector<std::uint8_t> table = source.read(768);
        for (int i = 0; i < 256; ++i) document.palette.push_back({table[i], table[256 + i], table[512 + i], 255});
    }
    source.seek(end);
}

void read_resources(Source& source, Document& document) {
    document.resources = read_photoshop_resources(source, open_section(source, 4));
    const std::optional<std::uint64_t> index = document.resources.transparent_index;
    if (index && *index < document.palette.size()) document.palette[*index][3] = 0;
}

/// A negative count means that the merged image has transparency.
int read_layer_count(Source& source, const Document& document, std::uint64_t end) {
    if (source.position() + document.length_size() + 2 > end) return 0;
    if (source.big(document.length_size()) > 0) return static_cast<std::int16_t>(source.big(2));

    // A 16- or 32-bit document keeps its layers in a tagged block, after the global mask.
    if (source.position() + 4 <= end) source.seek(open_section(source, 4));
    while (source.position() + 12 <= end) {
        source.skip(4);
        const std::string key = source.text(4);
        if (key == "Mt16" || key == "Mt32" || key == "Mtrn") return -1;
        const bool lists_layers = key == "Lr16" || key == "Lr32";
        const std::uint64_t size = source.big(lists_layers || key == "LMsk" ? document.length_size() : 4);
        if (lists_layers) return static_cast<std::int16_t>(source.big(2));
        source.skip(std::min((size + 3) / 4 * 4, end - std::min(end, source.position())));
    }
    return 0;
}

void skip_layers(Source& source, Document& document) {
    const std::uint64_t end = open_section(source, document.length_size());
    const int layers = read_layer_count(source, document, end);
    const std::vector<ExtraChannel>& saved = document.resources.channels;
    const bool starts_saved = !saved.empty() && saved.front().name != "Transparency";
    const bool transparent = layers < 0 || (layers == 0 && !starts_saved);
    document.has_layers = layers != 0;
    document.extras =
        ExtraChannels(document.channels - document.colors(), transparent ? std::optional<std::size_t>(0) : std::nullopt,
                      saved, ExtraChannel::Kind::painted);
    source.seek(end);
}

/// Undoes PackBits. Returns whether the runs fill the row exactly.
bool unpack_runs(Bytes packed, std::span<std::uint8_t> row) {
    while (!row.empty() && packed.size() >= 2) {
        const std::size_t head = packed[0];
        packed = packed.subspan(1);
        if (head == 128) continue;
        const bool literal = head < 128;
        const std::size_t count = literal ? head + 1 : 257 - head;
        if (count > row.size() || (literal && count > packed.size())) return false;
        if (literal) {
            std::copy_n(packed.data(), count, row.data());
        } else {
            std::fill_n(row.data(), count, packed[0]);
        }
        packed = packed.subspan(literal ? count : 1);
        row = row.subspan(count);
    }
    return row.empty();
}

void read_pixels(Source& source, const Document& document, const ImageInfo& info, Decoded& decoded) {
    const std::uint64_t compression = source.big(2);
    if (compression > 1) source.fail("is a PSD whose merged image is neither raw nor run-length coded");
    const int size = sample_size(info.sample_type);
    const int all_rows = document.channels * info.height;
    std::vector<std::uint8_t> row(info.width * size);
    std::vector<std::uint64_t> packed_sizes;
    std::uint64_t total = compression == 0 ? row.size() * all_rows : 0;
    for (int i = 0; compression == 1 && i < all_rows; ++i) {
        total += packed_sizes.emplace_back(source.big(document.large ? 4 : 2));
        if (packed_sizes.back() < row.size() / 64) source.fail("is a damaged PSD: a row is too short");
    }
    source.require(total);

    ChannelStore store(info, document.mode == cmyk ? std::optional(Ink::zero_is_full) : std::nullopt,
                       document.extras.alpha());
    int next = 0;
    for (int i = 0; i < store.count() * info.height; ++i, ++next) {
        rows_done(source, i, store.count() * info.height);
        for (; next < store.place_in_file(i / info.height) * info.height; ++next) {
            source.skip(compression == 0 ? row.size() : packed_sizes[next]);
        }
        if (compression == 0) {
            source.read(row);
        } else if (!unpack_runs(source.read(packed_sizes[next]), row)) {
            source.fail("is a damaged PSD: a row's runs don't match its width");
        }
        swap_big_endian(row, info.sample_type);
        store.store(i / info.height, 0, i % info.height, row.data(), size, info.width);
    }
    store.finish(decoded, source);
}

/// Photoshop blends the merged image over white, but other programs don't. Then some pixel is too dark for its alpha.
bool could_be_on_white(const Image& image, Work& work) {
    const int alpha = image.channels() - 1;
    const unsigned least = max_sample(image) - 2 * max_sample(image) / 255;
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for (int x = 0; x < image.width(); ++x) {
            for (int c = 0; c < alpha; ++c) {
                if (sample(image, x, y, c) + sample(image, x, y, alpha) < least) return false;
            }
        }
    }
    return true;
}

/// In place of a merged image, Photoshop saves a blank one, or a notice in black on white.
bool is_placeholder(const Image& image, const Document& document, Work& work) {
    if (!is_grey(image, work)) return false;
    std::uint64_t white = 0;
    std::uint64_t like_first = 0;
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for (int x = 0; x < image.width(); ++x) {
            white += sample(image, x, y, 0) == max_sample(image) ? 1 : 0;
            like_first += sample(image, x, y, 0) == sample(image, 0, 0, 0) ? 1 : 0;
        }
    }
    const auto pixels = static_cast<std::uint64_t>(document.width * document.height);
    return like_first == pixels || (document.has_layers && white > pixels / 2);
}

[[noreturn]] void refuse_unmerged(const Source& source) {
    source.fail("is a PSD with no merged image: save it with Maximize Compatibility");
}

}  // namespace

Decoded decode_psd(Source& source, const DecodeRequest& request) {
    Document document = read_header(source);
    ImageInfo stored = checked_info(source, document.width, document.height, std::min(document.colors(), 3),
                                    document.depth == 32 ? ImageSample::float32 : integer_sample(document.depth));
    read_palette(source, document);
    read_resources(source, document);
    skip_layers(source, document);
    if (document.has_alpha()) ++stored.channels;
    Decoded decoded;
    decoded.info = stored;
    if (document.mode == indexed) decoded.info.channels = channels_of(document.palette, document.has_alpha());
    if (request.header_only) return decoded;

    // Other programs clear this flag and still save the image.
    const bool doubtful = !document.resources.claims_merged_image;
    if (doubtful && source.left() == 0) refuse_unmerged(source);
    decoded.profile = std::move(document.resources.profile);
    // Photoshop's floats are linear, whatever the curves of their profile.
    if (document.depth == 32) decoded.profile = with_linear_curves(std::move(decoded.profile));
    const bool profiled_inks = document.mode == cmyk && !decoded.profile.empty();  // These can come out darker.
    read_pixels(source, document, stored, decoded);
    if (document.mode == indexed) decoded.image = expand_palette(decoded.image, document.palette, source);
    if (doubtful && is_placeholder(decoded.image, document, source.work())) refuse_unmerged(source);
    if (doubtful)
        decoded.notes.emplace_back("The file says that it has no merged image, but it has one, which was used.");
    document.extras.settle(decoded, source.work());
    if (document.extras.has_transparency() && (profiled_inks || could_be_on_white(decoded.image, source.work()))) {
        remove_matte(decoded.image, Matte::white, source.work());
    }
    return decoded;
}

}  // namespace tw
