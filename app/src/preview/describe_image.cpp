#include <algorithm>
#include <format>

#include <tickwork/assets/atlas_frames.hpp>
#include <tickwork/assets/kind.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/assets/texture_size.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>

#include "describe.hpp"
#include "describe_gpu_texture.hpp"
#include "pyramid.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

std::string sample_text(const ImageInfo& info) {
    if (info.sample_type != ImageSample::float32) return std::format("{} bits", 8 * sample_size(info.sample_type));
    if (info.format == ImageFormat::radiance) return "shared exponent";
    return info.is_half ? "half floats" : "floats";
}

Preview describe_texture(Texture texture, bool with_reason, const Uploader& upload, Work& work) {
    constexpr const char* layouts[] = {"Grey", "Grey and alpha", "RGB", "RGBA"};
    constexpr const char* roles[] = {"Colour", "Data", "Normal map"};
    const ImageInfo& info = texture.info;
    Preview preview{.format = std::string(format_name(info.format))};
    preview.gpu_bytes = texture_size_of(info).gpu_bytes.value_or(0);
    preview.facts = {{"Pixels", pixels_text(texture.image.size())},
                     {"Channels", std::format("{}, {}", layouts[info.channels - 1], sample_text(info))},
                     {"Role", roles[static_cast<int>(texture.role)]}};
    if (with_reason) preview.facts.push_back({"Because", texture.role_reason});
    if (!texture.converted_from.empty())
        preview.facts.push_back({"Profile", texture.converted_from + ", shown as sRGB"});
    if (texture.image.is_float()) {
        const ValueRange range = color_range(texture.image, work);
        preview.facts.push_back({"Range", std::format("{:.4g} to {:.6g}", range.least, range.most)});
        preview.warnings = std::move(texture.notes);
    }
    preview.mips.push_back(make_pyramid(std::move(texture.image), texture.role, upload, work));
    return preview;
}

Preview describe_by_role(const fs::path& file, const RoleCache& roles, const Uploader& upload, Work& work) {
    FoundEvidence found = find_evidence(file, roles, work);
    Preview preview = describe_texture(read_texture(file, std::nullopt, work, found.evidence), true, upload, work);
    for (const Name& folder : found.folders) preview.evidence_folders.push_back(path_of(folder));
    preview.is_outdated = [file, roles, then = std::move(found)](Work& later) {
        const FoundEvidence now = find_evidence(file, roles, later);
        // A new folder must be followed too.
        return now.evidence != then.evidence || !std::ranges::includes(then.folders, now.folders);
    };
    return preview;
}

/// None unless the file is an atlas's frames: JSON beside an image may be anything.
std::vector<SpriteOutline> read_sprites(const fs::path& json, Work& work) {
    constexpr std::uintmax_t largest = 32'000'000;
    std::error_code error;
    if (fs::file_size(json, error) > largest || error) return {};
    std::vector<SpriteOutline> sprites;
    try {
        for (AtlasOutline& outline : read_atlas_outlines(to_text(read_file(json, work)), json)) {
            const PixelRect& rect = outline.rect;
            sprites.push_back({std::move(outline.name), {rect.x, rect.y, rect.width, rect.height}});
        }
    } catch (const FileError&) {
        return {};
    }
    return sprites;
}

Preview describe_page(const fs::path& file, std::vector<SpriteOutline> sprites, const RoleCache& roles,
                      const Uploader& upload, Work& work) {
    if (const std::uint64_t bytes = decoded_size(file); bytes > largest_preview_bytes) {
        throw FileError(file, "is too large to preview: decoded, it takes " + size_text(bytes));
    }
    Preview preview = kind_by_name(file) == ContentKind::gpu_texture
                          ? describe_gpu_texture(read_file(file, work), file, upload, work)
                          : describe_by_role(file, roles, upload, work);
    if (!sprites.empty()) preview.facts.push_back({"Sprites", with_commas(sprites.size())});
    preview.sprites = std::move(sprites);
    return preview;
}

}  // namespace

std::uint64_t decoded_size(const fs::path& file) {
    return kind_by_name(file) == ContentKind::gpu_texture ? decoded_gpu_size(file)
                                                          : read_image_info(file).decoded_size();
}

Preview describe_image(const fs::path& file, const RoleCache& roles, const Uploader& upload, Work& work) {
    return describe_page(file, read_sprites(fs::path(file).replace_extension(".json"), work), roles, upload, work);
}

Preview describe_image(Bytes bytes, const fs::path& name, std::optional<Role> role, const Uploader& upload,
                       Work& work) {
    if (kind_by_name(name) == ContentKind::gpu_texture) return describe_gpu_texture(bytes, name, upload, work);
    return describe_texture(to_texture(read_image(bytes, name, work), name, role, work), false, upload, work);
}

Preview describe_atlas_frames(const fs::path& file, const RoleCache& roles, const Uploader& upload, Work& work) {
    const fs::path page = fs::path(file).replace_extension(".png");
    std::error_code error;
    if (file.extension() != ".json" || !fs::is_regular_file(page, error)) return {};
    std::vector<SpriteOutline> sprites = read_sprites(file, work);
    if (sprites.empty()) return {};
    Preview preview = describe_page(page, std::move(sprites), roles, upload, work);
    preview.format = "Atlas frames";
    return preview;
}

Image image_thumbnail(const fs::path& file, int side, SharedSearch& roles, Work& work) {
    if (kind_by_name(file) == ContentKind::gpu_texture) return gpu_texture_thumbnail(file, side, work);
    return read_thumbnail(file, side, work, roles.evidence(file, work)).image;
}

}  // namespace tw
