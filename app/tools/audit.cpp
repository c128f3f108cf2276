#include <algorithm>
#include <cstdint>
#include <format>
#include <memory>
#include <optional>
#include <string>

#include <tickwork/assets/dds.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/kind.hpp>
#include <tickwork/assets/sound.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/import/load_model.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/audit_across.hpp"
#include "common/image_options.hpp"

namespace fs = std::filesystem;

namespace tw {
namespace {

struct AuditOptions {
    bool strict = false;
    int max_size = 4096;
};

using Kind = ContentKind;

void warn(Item& item, std::string kind, std::string message) {
    item.add({.kind = std::move(kind), .message = std::move(message)});
}

void fail(Item& item, std::string kind, std::string message) {
    item.add({.severity = Finding::Severity::error, .kind = std::move(kind), .message = std::move(message)});
}

/// The kind that the name says, unless the file isn't that and is another.
Kind kind_by_content(const fs::path& file, Work& work) {
    const auto starts_as = [&](Kind kind) {
        try {
            if (kind == Kind::image) std::ignore = read_image_info(file);
            if (kind == Kind::dds) std::ignore = read_dds(file, work);
            if (kind == Kind::sound) std::ignore = read_sound_info(file, work);
            if (kind == Kind::model) std::ignore = read_model_format(file);
            return true;
        } catch (const FileError&) {
            return false;
        }
    };
    const Kind named = kind_by_name(file);
    for (const Kind kind : {named, Kind::sound, Kind::image, Kind::model, Kind::dds}) {
        if (starts_as(kind)) return kind;
    }
    return named;
}

void report_format(Item& item, std::string_view format, bool matches_name) {
    item.detail("format", std::string(format));
    if (matches_name) return;
    warn(item, "extension", std::format("is named {}, but holds {}", item.input().extension().string(), format));
}

bool is_named_as(const fs::path& file, ImageFormat format) {
    std::string extension = ascii_lower(file.extension().string());
    if (extension == ".jpg") extension = ".jpeg";
    if (extension == ".tif") extension = ".tiff";
    if (extension == ".psb") extension = ".psd";
    return extension == "." + ascii_lower(format_name(format));
}

void check_size(Item& item, const std::string& subject, ImageSize size, const AuditOptions& options) {
    if (std::max(size.width, size.height) <= options.max_size) return;
    warn(item, "size", std::format("{}is {}×{}, over {} a side", subject, size.width, size.height, options.max_size));
}

/// Uncompressed, with all its mips. A GPU has no format with three channels.
std::uint64_t gpu_size(const ImageInfo& info) {
    const std::uint64_t pixel_size = (info.channels == 3 ? 4 : info.channels) * info.depth / 8;
    std::uint64_t pixels = 1;
    for (std::uint64_t width = info.width, height = info.height; width > 1 || height > 1;) {
        pixels += width * height;
        width = std::max<std::uint64_t>(1, width / 2);
        height = std::max<std::uint64_t>(1, height / 2);
    }
    return pixels * pixel_size;
}

std::uint64_t audit_image(Item& item, const AuditOptions& options, Work& work) {
    const ImageInfo info = read_image(item.input(), work).info;
    report_format(item, format_name(info.format), is_named_as(item.input(), info.format));
    check_size(item, "", {info.width, info.height}, options);
    return gpu_size(info);
}

std::uint64_t audit_dds(Item& item, const AuditOptions& options, Work& work) {
    const Dds dds = read_dds(item.input(), work);
    report_format(item, "DDS", kind_by_name(item.input()) == Kind::dds);
    check_size(item, "", dds.levels.front().size(), options);
    std::uint64_t size = 0;
    for (const EncodedImage& level : dds.levels) size += level.bytes().size();
    return size;
}

void audit_sound(Item& item, Work& work) {
    const Waveform sound = read_waveform(item.input(), 1, work);
    report_format(item, format_name(sound.info.format), sound_format_by_name(item.input()) == sound.info.format);
    if (sound.clipped_runs > 0) warn(item, "clipped", "is clipped in " + counted(sound.clipped_runs, "place"));
}

void audit_reference(Item& item, const ModelReference& reference) {
    using State = ModelReference::State;
    if (reference.absolute)
        warn(item, "absolute-path", std::format("names the absolute path \"{}\"", reference.written));
    if (reference.state == State::missing) {
        // Without its materials, an OBJ still has its shape.
        const bool is_library = reference.kind == ModelReference::Kind::material_library;
        (is_library ? warn : fail)(item, "missing", reference.describe());
    } else if (reference.state == State::outside || reference.state == State::url) {
        warn(item, "outside", reference.describe());
    } else if (reference.state == State::elsewhere && !reference.absolute) {
        warn(item, "misplaced", reference.describe());
    }
}

/// A texture in a file of its own is an item too, and is checked and counted there.
std::uint64_t audit_model(Item& item, const Model& model, const AuditOptions& options, Work& work) {
    const ModelFacts facts = model_facts(model);
    report_format(item, format_name(facts.format), model_format_by_name(item.input()) == facts.format);
    for (const ModelReference& reference : facts.references) audit_reference(item, reference);

    std::uint64_t size = facts.geometry_bytes;
    for (const ModelTexture& texture : model_textures(model)) {
        if (!texture.embedded) continue;
        const std::string subject = std::format("the texture \"{}\" ", texture.name);
        try {
            const ImageInfo info = read_image(texture.bytes, item.input(), work).info;
            check_size(item, subject, {info.width, info.height}, options);
            size += gpu_size(info);
        } catch (const FileError& error) {
            fail(item, "unreadable", subject + error.cause());
        }
    }
    return size;
}

Task<> inspect(Item& item, const AuditOptions& options, Importers& importers) {
    std::uint64_t gpu_bytes = 0;
    const Kind kind = co_await item.stage("Checking", [&](Work& work) {
        item.detail(hash_detail, fingerprint_of(item.input(), work).digest.hex());
        const Kind found = kind_by_content(item.input(), work);
        if (found == Kind::image) gpu_bytes = audit_image(item, options, work);
        if (found == Kind::dds) gpu_bytes = audit_dds(item, options, work);
        if (found == Kind::sound) audit_sound(item, work);
        return found;
    });
    if (kind == Kind::model) {
        const auto model = co_await load_model(item, importers, {});
        gpu_bytes =
            co_await item.stage("Checking", [&](Work& work) { return audit_model(item, model, options, work); });
    }
    item.detail(gpu_detail, static_cast<std::int64_t>(gpu_bytes));
}

Task<> audit(Item& item, const AuditOptions& options, Importers& importers) {
    try {
        co_await inspect(item, options, importers);
    } catch (const FileError& error) {
        // Any other file at fault is the importer, or a temporary one.
        if (error.file() != item.input()) throw;
        fail(item, "unreadable", error.cause());
    }
}

std::uint64_t estimate_memory(const AuditOptions& /*options*/, std::span<const fs::path> inputs) {
    const Kind kind = kind_by_name(inputs.front());
    try {
        if (kind == Kind::image) return image_memory(read_image_info(inputs.front()));
    } catch (const FileError&) {
        return 0;  // The item reports it, as a finding.
    }
    return kind == Kind::model || kind == Kind::dds ? model_memory(inputs.front()) : 0;
}

}  // namespace

Tool audit_tool() {
    using Options = AuditOptions;
    return ToolOf<Options>({.name = "audit",
                            .menu = "Project/Audit",
                            .help = "Checks every asset, and totals disk and GPU memory by folder. It writes nothing."})
        .option("strict", &Options::strict, {.help = "Fails on warnings too."})
        .option("max-size", &Options::max_size,
                {.help = "Warns of a texture with a longer side.", .units = "px", .min = 1, .max = max_image_side})
        .memory(estimate_memory)
        .conclude([](Batch& batch, const Options& options) { return audit_across_files(batch, options.strict); })
        .each([importers = std::make_shared<Importers>()](Item& item, const Options& options) {
            return audit(item, options, *importers);
        });
}

}  // namespace tw
