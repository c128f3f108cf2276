#include "image/listings.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// In a memo, each listing starts with this. Its leaves follow, each with a slash after it, and folders first.
struct SavedListing {
    FileVersion version;
    std::uint64_t images_hash = 0;
    std::uint64_t entries = 0;
    std::uint64_t folders = 0;
    std::uint32_t text_size = 0;
    std::uint16_t is_partial = 0;
    std::uint16_t is_output = 0;
};

struct GivenUp {};

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string_view extension_of(std::string_view leaf) { return leaf.substr(std::min(leaf.size(), leaf.rfind('.'))); }

/// A folder that can't be read has no entries.
void list_entries(const Name& folder, Work& work, const std::function<void(std::string_view, FileKind)>& visit) {
    try {
        list_folder(path_of(folder), [&](std::string_view leaf, FileKind kind) {
            work.check();
            if (!is_never_entered(leaf)) visit(leaf, kind);
        });
    } catch (const FileError&) {
        return;
    }
}

}  // namespace

bool is_among(std::string_view text, std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return equals_lower(text, word); });
}

bool is_material_name(std::string_view leaf) {
    return is_among(extension_of(leaf), std::to_array<std::string_view>({".gltf", ".glb", ".mtl", ".fbx"}));
}

bool is_image_name(std::string_view leaf) { return is_among(extension_of(leaf), image_extensions()); }

bool is_never_entered(std::string_view leaf) {
    return leaf.starts_with('.') || leaf == "node_modules" || leaf == "__MACOSX";
}

FileVersion FileVersion::of(const Name& file, const Stamp& stamp) {
    return {hash_of(file.text()), hash_of(bytes_of(stamp))};
}

Listing read_listing(const Name& folder, std::uint64_t most, Work& work) {
    Listing listing;
    try {
        list_entries(folder, work, [&](std::string_view leaf, FileKind kind) {
            if (++listing.entries > most) throw GivenUp();
            if (kind == FileKind::folder) {
                listing.folders.emplace_back(leaf);
            } else if (is_image_name(leaf)) {
                listing.images_hash += hash_of(leaf);
            } else if (is_material_name(leaf)) {
                listing.materials.emplace_back(leaf);
            }
        });
    } catch (const GivenUp&) {
        return {.entries = listing.entries, .is_partial = true};
    }
    return listing;
}

void list_images(const Name& folder, Work& work, const std::function<void(std::string_view)>& visit) {
    list_entries(folder, work, [&](std::string_view leaf, FileKind kind) {
        if (kind != FileKind::folder && is_image_name(leaf)) visit(leaf);
    });
}

void save_listing(FileVersion version, const Listing& listing, std::string& memo) {
    std::string text;
    for (const auto* leaves : {&listing.folders, &listing.materials}) {
        for (const std::string& leaf : *leaves) text.append(leaf).push_back('/');
    }
    memo += bytes_of(SavedListing{version, listing.images_hash, listing.entries, listing.folders.size(),
                                  static_cast<std::uint32_t>(text.size()), listing.is_partial, listing.is_output});
    memo += text;
}

void restore_listings(std::string_view memo, StampedCache<Listing>& cache) {
    for (SavedListing saved; memo.size() >= sizeof saved; memo.remove_prefix(saved.text_size)) {
        std::memcpy(&saved, memo.data(), sizeof saved);
        memo.remove_prefix(sizeof saved);
        if (saved.text_size > memo.size()) return;
        Listing listing{.images_hash = saved.images_hash,
                        .entries = saved.entries,
                        .is_partial = saved.is_partial != 0,
                        .is_output = saved.is_output != 0};
        for (const auto leaf : std::views::split(memo.substr(0, saved.text_size), '/')) {
            if (leaf.empty()) continue;
            auto& leaves = listing.folders.size() < saved.folders ? listing.folders : listing.materials;
            leaves.emplace_back(leaf.begin(), leaf.end());
        }
        cache.keep(saved.version, std::make_shared<Listing>(std::move(listing)));
    }
}

}  // namespace tw
