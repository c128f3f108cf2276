#include "image/listings.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// Each kind has a new number when its bytes change.
enum class SavedKind : std::uint8_t {
    listing = 1,  ///< Its totals, and then its three lists. Each leaf ends in a slash, and each list in another.
    uses = 3,
};

/// In a memo, each entry starts with this.
struct Saved {
    FileVersion version;
    std::uint32_t kind = 0;
    std::uint32_t size = 0;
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

void save(FileVersion version, SavedKind kind, std::string_view bytes, std::string& memo) {
    memo += bytes_of(Saved{version, static_cast<std::uint32_t>(kind), static_cast<std::uint32_t>(bytes.size())});
    memo += bytes;
}

Listing unpack_listing(std::string_view bytes) {
    Listing listing;
    std::memcpy(&listing.totals, bytes.data(), sizeof listing.totals);
    bytes.remove_prefix(sizeof listing.totals);
    for (auto* leaves : {&listing.folders, &listing.materials, &listing.made_materials}) {
        for (std::size_t end = bytes.find('/'); end != std::string_view::npos; end = bytes.find('/')) {
            if (end > 0) leaves->emplace_back(bytes.substr(0, end));
            bytes.remove_prefix(end + 1);
            if (end == 0) break;
        }
    }
    return listing;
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

Listing read_listing(const Name& folder, std::uint64_t most, const IsMade& is_made, Work& work) {
    Listing listing;
    Listing::Totals& totals = listing.totals;
    try {
        list_entries(folder, work, [&](std::string_view leaf, FileKind kind) {
            const bool made = is_made && (kind == FileKind::folder || is_made(leaf));
            ++(made ? totals.made_entries : totals.entries);
            if (totals.entries > most) throw GivenUp();
            if (kind == FileKind::folder) {
                listing.folders.emplace_back(leaf);
            } else if (is_image_name(leaf)) {
                (made ? totals.made_images_hash : totals.images_hash) += hash_of(leaf);
            } else if (is_material_name(leaf)) {
                (made ? listing.made_materials : listing.materials).emplace_back(leaf);
            }
        });
    } catch (const GivenUp&) {
        return {.totals = {.entries = totals.entries, .is_partial = 1}};
    }
    return listing;
}

void list_images(const Name& folder, Work& work, const std::function<void(std::string_view)>& visit) {
    list_entries(folder, work, [&](std::string_view leaf, FileKind kind) {
        if (kind != FileKind::folder && is_image_name(leaf)) visit(leaf);
    });
}

void save_listing(FileVersion version, const Listing& listing, std::string& memo) {
    std::string bytes(bytes_of(listing.totals));
    for (const auto* leaves : {&listing.folders, &listing.materials, &listing.made_materials}) {
        for (const std::string& leaf : *leaves) bytes.append(leaf).push_back('/');
        bytes.push_back('/');
    }
    save(version, SavedKind::listing, bytes, memo);
}

void save_uses(FileVersion version, std::string_view uses, std::string& memo) {
    save(version, SavedKind::uses, uses, memo);
}

void restore_caches(std::string_view memo, SearchCaches& caches) {
    for (Saved saved; memo.size() >= sizeof saved; memo.remove_prefix(saved.size)) {
        std::memcpy(&saved, memo.data(), sizeof saved);
        memo.remove_prefix(sizeof saved);
        if (saved.size > memo.size()) return;
        const std::string_view bytes = memo.substr(0, saved.size);
        if (saved.kind == static_cast<std::uint32_t>(SavedKind::uses)) {
            caches.uses.keep(saved.version, std::make_shared<std::string>(bytes));
        } else if (saved.kind == static_cast<std::uint32_t>(SavedKind::listing) &&
                   bytes.size() >= sizeof(Listing::Totals)) {
            caches.listings.keep(saved.version, std::make_shared<Listing>(unpack_listing(bytes)));
        }
    }
}

}  // namespace tw
