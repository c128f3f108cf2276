#include <tickwork/assets/atlas.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>
#include <tuple>
#include <unordered_map>

#include <xxhash.h>

#include "atlas/rect_packer.hpp"

namespace tw {
namespace {

int max_page_side(const AtlasOptions& options) {
    return options.power_of_two ? static_cast<int>(std::bit_floor<unsigned>(options.max_size)) : options.max_size;
}

/// The side of a page whose boxes reach this far. A box holds the padding after its sprite, but not before.
int page_side(int extent, const AtlasOptions& options) {
    const unsigned side = extent + options.padding;
    return std::min<int>(options.power_of_two ? std::bit_ceil(side) : (side + 3) / 4 * 4, max_page_side(options));
}

ImageSize page_size(const Packing& packing, const AtlasOptions& options) {
    return {page_side(packing.extent.width, options), page_side(packing.extent.height, options)};
}

long long area_of(ImageSize size) { return 1LL * size.width * size.height; }

/// For each sprite, the first one with the same pixels.
std::vector<std::size_t> find_originals(std::span<const Sprite> sprites, Work& work) {
    std::vector<std::size_t> originals(sprites.size());
    std::unordered_multimap<std::uint64_t, std::size_t> seen;
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        const Image& image = sprites[i].pixels;
        std::uint64_t hash = 0;
        for (int y = 0; y < image.height(); ++y) {
            work.check();
            hash = XXH3_64bits_withSeed(image.row(y), image.row_size(), hash);
        }
        const auto [first, last] = seen.equal_range(hash);
        const auto same = std::find_if(first, last, [&](const auto& entry) {
            const Image& other = sprites[entry.second].pixels;
            return other.size() == image.size() && std::ranges::equal(other.bytes(), image.bytes());
        });
        originals[i] = same == last ? seen.emplace(hash, i)->second : same->second;
    }
    return originals;
}

/// The boxes that are still to be placed, largest first by each of several measures. No one measure suits every set.
class Queues {
public:
    static constexpr std::size_t count = 4;

    Queues(const std::vector<Box>& boxes, Work& work) {
        work.for_range(count, [&](std::size_t order) {
            queues_[order] = boxes;
            std::ranges::stable_sort(queues_[order], std::greater(), [order](const Box& box) {
                const auto [width, height] = box.size;
                const std::array<int, count> measures{height, width * height, std::max(width, height), width};
                return std::pair(measures[order], width + height);
            });
        });
    }

    [[nodiscard]] std::span<const Box> operator[](std::size_t order) const { return queues_[order]; }

    void remove(const std::vector<bool>& placed) {
        for (auto& queue : queues_) std::erase_if(queue, [&](const Box& box) { return placed[box.id]; });
    }

private:
    std::array<std::vector<Box>, count> queues_;
};

/// The widest bin and, if the boxes may all fit one page, others around the side of a square of their area.
/// Few boxes are quick to pack and depend much on the width, so they get the most.
std::vector<int> widths_to_try(std::span<const Box> boxes, const AtlasOptions& options) {
    const int widest = max_page_side(options) - options.padding;
    double area = 0;
    int narrowest = 0;
    for (const auto& [size, id] : boxes) {
        area += static_cast<double>(area_of(size));
        narrowest = std::max(narrowest, options.rotate ? std::min(size.width, size.height) : size.width);
    }
    std::vector<int> widths{widest};
    if (area > 1.0 * widest * widest) return widths;

    const int count = std::clamp(static_cast<int>(8000 / boxes.size()), 3, 32);
    const double low = std::max({0.7 * std::sqrt(area), area / widest, 1.0 * narrowest});
    const double high = std::min(2.2 * low, 1.0 * widest);
    for (int i = 0; i < count; ++i) {
        widths.push_back(page_side(static_cast<int>(low + (high - low) * i / count), options) - options.padding);
    }
    std::ranges::sort(widths);
    widths.erase(std::ranges::unique(widths).begin(), widths.end());
    return widths;
}

/// Keeps the trial that places the most, and of those the one with the smallest and squarest page.
Packing pack_page(const Queues& queues, const AtlasOptions& options, Work& work) {
    const std::vector<int> widths = widths_to_try(queues[0], options);
    // Thousands of boxes pack best by height. The other orders leave ragged edges, which also take far longer to
    // search.
    const std::size_t orders = queues[0].size() > 2000 ? 1 : Queues::count;
    std::vector<Packing> trials(widths.size() * orders);
    work.for_range(trials.size(), [&](std::size_t trial) {
        const ImageSize bin{widths[trial / orders], max_page_side(options) - options.padding};
        trials[trial] = pack_boxes(queues[trial % orders], bin, options.rotate, work);
    });
    return std::move(*std::ranges::min_element(trials, {}, [&](const Packing& packing) {
        const ImageSize size = page_size(packing, options);
        return std::tuple(-packing.area, area_of(size), size.width + size.height);
    }));
}

}  // namespace

int max_sprite_side(const AtlasOptions& options) {
    return max_page_side(options) - 2 * (options.padding + options.extrude);
}

std::vector<AtlasPage> pack_atlas(std::span<const Sprite> sprites, const AtlasOptions& options, Work& work) {
    const std::vector<std::size_t> originals = find_originals(sprites, work);
    const int margins = 2 * options.extrude + options.padding;
    std::vector<Box> boxes;
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        const auto [width, height] = sprites[i].pixels.size();
        assert(std::max(width, height) <= max_sprite_side(options) && "check each sprite against max_sprite_side");
        if (originals[i] == i) boxes.push_back({{width + margins, height + margins}, i});
    }

    std::vector<AtlasPage> pages;
    std::vector<std::pair<std::size_t, PlacedBox>> places(sprites.size());
    std::vector<bool> placed(sprites.size());
    for (Queues queues(boxes, work); !queues[0].empty(); queues.remove(placed)) {
        work.progress(1 - static_cast<double>(queues[0].size()) / static_cast<double>(boxes.size()));
        const Packing packing = pack_page(queues, options, work);
        for (const PlacedBox& box : packing.boxes) {
            places[box.id] = {pages.size(), box};
            placed[box.id] = true;
        }
        pages.push_back({.size = page_size(packing, options)});
    }

    const int inset = options.padding + options.extrude;
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        const auto& [page, box] = places[originals[i]];
        PixelRect rect{box.x + inset, box.y + inset, sprites[i].pixels.width(), sprites[i].pixels.height()};
        if (box.rotated) std::swap(rect.width, rect.height);
        pages[page].frames.push_back({.sprite = i, .rect = rect, .rotated = box.rotated, .repeat = originals[i] != i});
    }
    return pages;
}

double atlas_fill(std::span<const AtlasPage> pages) {
    long long covered = 0;
    long long total = 0;
    for (const AtlasPage& page : pages) {
        total += area_of(page.size);
        for (const AtlasFrame& frame : page.frames) {
            if (!frame.repeat) covered += area_of({frame.rect.width, frame.rect.height});
        }
    }
    return total == 0 ? 0 : static_cast<double>(covered) / static_cast<double>(total);
}

}  // namespace tw
