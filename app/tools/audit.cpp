#include <algorithm>
#include <cstdint>
#include <format>
#include <memory>
#include <optional>
#include <string>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/kind.hpp>
#include <tickwork/assets/sound.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/assets/texture_size.hpp>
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

/// How a file is looked into. A DDS is checked as a container, since few of them are of a kind that is decoded.
enum class Kind : std::uint8_t { other, image, container, sound, model };

Kind named_kind(const fs::path& file) {
    if (container_format_by_name(file)) return Kind::container;
    const ContentKind kind = kind_by_name(file);
    if (kind == ContentKind::image) return Kind::image;
    if (kind == ContentKind::sound) return Kind::sound;
    return kind == ContentKind::model ? Kind::model : Kind::other;
}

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
            if (kind == Kind::container) return read_container_format(file).has_value();
            if (kind == Kind::sound) std::ignore = read_sound_info(file, work);
            if (kind == Kind::model) std::ignore = read_model_format(file);
            return true;
        } catch (const FileError&) {
            return false;
        }
    };
    const Kind named = named_kind(file);
    for (const Kind kind : {named, Kind::container, Kind::sound, Kind::image, Kind::model}) {
        if (starts_as(kind)) return kind;
    }
    return named;
}

/// The tools choose their files by name. They read any format of their own kind, and refuse every other.
void report_format(Item& item, Kind kind, std::string_view format, bool matches_name) {
    item.detail("format", std::string(format));
    if (matches_name) return;
    const Kind named = named_kind(item.input());
    const bool is_refused = named != kind && named != Kind::other && named != Kind::container;
    (is_refused ? fail : warn)(item, "extension",
                               std::format("is named {}, but holds {}", item.input().extension().string(), format));
}

std::uint64_t measure(Item& item, const std::string& subject, const TextureSize& size, const AuditOptions& options) {
    const auto [width, height] = size.pixels;
    if (std::max(width, height) > options.max_size)
        warn(item, "size", std::format("{}is {}×{}, over {} a side", subject, width, height, options.max_size));
    if (!size.gpu_bytes) warn(item, "unchecked", subject + "has an unknown pixel format, so its length wasn't checked");
    return size.gpu_bytes.value_or(0);
}

/// Reads it as the tools do, colour profile and all, so that it refuses what they refuse.
std::uint64_t audit_image(Item& item, const AuditOptions& options, Work& work) {
    StoredImage stored = read_image(item.input(), work);
    RoleEvidence evidence;
    // The role decides only whether the profile is used.
    if (!stored.profile.empty()) evidence = role_survey_of(item, work).evidence(item, item.input(), work);
    const ImageInfo info = to_texture(std::move(stored), item.input(), std::nullopt, work, evidence).info;
    report_format(item, Kind::image, format_name(info.format), image_format_by_name(item.input()) == info.format);
    return measure(item, "", texture_size_of(info), options);
}

std::uint64_t audit_container(Item& item, const AuditOptions& options, Work& work) {
    const ContainerInfo info = check_container(item.input(), work);
    report_format(item, Kind::container, format_name(info.format),
                  container_format_by_name(item.input()) == info.format);
    if (!info.gpu_bytes) item.detail(unchecked_detail, true);
    if (info.format == ContainerFormat::ktx2) check_packed_levels(item.input(), work);
    return measure(item, "", texture_size_of(info), options);
}

void audit_sound(Item& item, Work& work) {
    constexpr double largest_dc_offset = 0.03;
    const Waveform sound = read_waveform(item.input(), 1, work);
    const SoundInfo& info = sound.info;
    report_format(item, Kind::sound, format_name(info.format), sound_format_by_name(item.input()) == info.format);
    if (sound.clipped_runs > 0) warn(item, "clipped", "is clipped in " + counted(sound.clipped_runs, "place"));
    // Lossy encoding lifts the peaks of nearly every loud sound a little.
    const double allowed_peak = info.sample_type == SampleType::float32 ? 0.05 : 1;
    if (const double peak = to_decibels(sound.peak); peak > allowed_peak) {
        warn(item, "peak", std::format("peaks at {:+.1f} dB, over full scale, and will clip when it is played", peak));
    }
    if (sound.dc_offset > largest_dc_offset) {
        warn(item, "dc-offset", std::format("has a DC offset of {:.0f} % of full scale", 100 * sound.dc_offset));
    }
    for (const std::string& fault : info.loop_faults) warn(item, "loops", fault);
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

std::uint64_t audit_embedded(Item& item, const ModelTexture& texture, const AuditOptions& options, Work& work) {
    const std::string subject = std::format("the texture \"{}\" ", texture.name);
    if (texture.needs_extension && to_text(texture.bytes).substr(0, 12).ends_with("ftypavif")) {
        warn(item, "unchecked", subject + "is an AVIF, so it wasn't checked or counted");
        return 0;
    }
    try {
        const TextureSize size = read_container_format(texture.bytes)
                                     ? texture_size_of(check_container(texture.bytes, item.input(), work))
                                     : texture_size_of(read_image(texture.bytes, item.input(), work).info);
        if (read_container_format(texture.bytes) == ContainerFormat::ktx2)
            check_packed_levels(texture.bytes, item.input(), work);
        return measure(item, subject, size, options);
    } catch (const FileError& error) {
        fail(item, "unreadable", subject + error.cause());
        return 0;
    }
}

/// A texture in a file of its own is an item too, and is checked and counted there.
std::uint64_t audit_model(Item& item, const Model& model, const AuditOptions& options, Work& work) {
    const ModelFacts facts = model_facts(model);
    report_format(item, Kind::model, format_name(facts.format), model_format_by_name(item.input()) == facts.format);
    for (const ModelReference& reference : facts.references) audit_reference(item, reference);

    std::uint64_t size = facts.geometry_bytes;
    for (const ModelTexture& texture : model_textures(model)) {
        if (!texture.embedded) continue;
        const std::uint64_t texture_size = audit_embedded(item, texture, options, work);
        if (!texture.is_fallback) size += texture_size;
    }
    return size;
}

Task<> inspect(Item& item, const AuditOptions& options, Importers& importers) {
    std::uint64_t gpu_bytes = 0;
    const Kind kind = co_await item.stage("Checking", [&](Work& work) {
        item.detail(hash_detail, fingerprint_of(item.input(), work).digest.hex());
        const Kind found = kind_by_content(item.input(), work);
        if (found == Kind::image) gpu_bytes = audit_image(item, options, work);
        if (found == Kind::container) gpu_bytes = audit_container(item, options, work);
        if (found == Kind::sound) audit_sound(item, work);
        if (found == Kind::other) item.detail(unchecked_detail, true);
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
    const Kind kind = named_kind(inputs.front());
    try {
        if (kind == Kind::image) return image_memory(read_image_info(inputs.front()));
    } catch (const FileError&) {
        return 0;  // The item reports it, as a finding.
    }
    return kind == Kind::model ? model_memory(inputs.front()) : 0;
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
        .survey(role_survey())
        .conclude([](Batch& batch, const Options& options) { return audit_across_files(batch, options.strict); })
        .each([importers = std::make_shared<Importers>()](Item& item, const Options& options) {
            return audit(item, options, *importers);
        });
}

}  // namespace tw
