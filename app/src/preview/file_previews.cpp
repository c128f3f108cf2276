#include "file_previews.hpp"

#include <algorithm>
#include <optional>

#include <tickwork/assets/kind.hpp>
#include <tickwork/assets/sound_track.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/import/load_model.hpp>
#include <tickwork/tool/with_work.hpp>

#include "describe.hpp"
#include "threaded_player.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

AssetKind classify(std::string_view name) {
    const ContentKind kind = kind_by_name(name);
    if (kind == ContentKind::image || kind == ContentKind::dds) return AssetKind::image;
    if (kind == ContentKind::sound) return AssetKind::sound;
    return kind == ContentKind::model ? AssetKind::model : AssetKind::other;
}

AssetKind kind_of(const fs::path& file) { return classify(file.filename().string()); }

// Cancelled jobs may outlive the `Previews`, so these own all that they use.

/// Only one at a time decodes an image larger than this, however many workers there are.
constexpr std::uint64_t large_image_bytes = 64'000'000;

Task<GpuImage> make_thumbnail(Uploader upload, std::shared_ptr<std::weak_ptr<void>> turn,
                              std::shared_ptr<SharedSearch> roles, fs::path file, int side) {
    std::shared_ptr<void> own_turn;
    bool opaque = false;
    const auto decode = [&](Work& work) -> std::optional<Image> {
        if (kind_of(file) == AssetKind::sound) return sound_thumbnail(file, side, work);
        const std::uint64_t bytes = decoded_size(file);
        if (bytes > largest_preview_bytes) return Image();
        if (bytes > large_image_bytes && !own_turn) return std::nullopt;
        Image small = image_thumbnail(file, side, *roles, work);
        opaque = is_opaque(small, work);
        return small;
    };
    std::optional<Image> image = co_await with_work(decode);
    if (!image) {
        co_await until([&] { return turn->expired(); });
        *turn = own_turn = std::make_shared<bool>();
        image = co_await with_work(decode);
    }
    if (image->width() == 0) co_return GpuImage{};
    co_await slice();
    const PixelSize size{image->width(), image->height()};
    co_return GpuImage{upload(image->row(0), size), size, opaque};
}

Preview describe_file(const fs::path& file, const RoleCache& roles, const Uploader& upload, Work& work) {
    if (kind_of(file) == AssetKind::image) return describe_image(file, roles, upload, work);
    if (kind_of(file) == AssetKind::sound) return describe_sound(file, work);
    Preview atlas = describe_atlas_frames(file, roles, upload, work);
    return atlas.mips.empty() ? describe_text(file, 0, work) : std::move(atlas);
}

template <class Describe>
SharedPreview share_file(const Workers& workers, const fs::path& file, Describe describe) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(file, error);
    if (error) throw FileError(file, error.message());
    Preview preview = describe();
    preview.name = file.filename().string();
    preview.file_size = size;
    return share_large(workers, std::move(preview));
}

Task<SharedPreview> load_file(Workers workers, Uploader upload, RoleCache roles, fs::path file, fs::path project) {
    std::optional<ModelFacts> model;
    if (kind_of(file) == AssetKind::model) {
        const fs::path folder = !project.empty() && is_within(file, project) ? project : file.parent_path();
        model = co_await load_model_facts(workers, file, folder);
    }
    co_return co_await with_work([&](Work& work) {
        return share_file(workers, file,
                          [&] { return model ? describe_model(*model) : describe_file(file, roles, upload, work); });
    });
}

Task<SharedPreview> load_lines(Workers workers, fs::path file, std::uint64_t line) {
    co_return co_await with_work([&](Work& work) {
        const SharedPreview preview = share_file(workers, file, [&] { return describe_text(file, line, work); });
        return preview->text ? preview : nullptr;
    });
}

std::optional<Role> role_of(const PreviewOutput& output) {
    for (const Role role : {Role::color, Role::data, Role::normal}) {
        const std::pair<std::string, Value> detail("role", std::string(role_name(role)));
        if (std::ranges::count(output.details, detail) > 0) return role;
    }
    return std::nullopt;
}

Task<SharedPreview> decode_output(Workers workers, Uploader upload, const PreviewOutput& output) {
    co_return co_await with_work([&](Work& work) {
        Preview preview = describe_image(output.bytes, output.name, role_of(output), upload, work);
        preview.name = fs::path(output.name).filename().string();
        preview.file_size = output.bytes.size();
        return share_large(workers, std::move(preview));
    });
}

class FilePreviews final : public Previews {
public:
    FilePreviews(Workers workers, Uploader upload) : workers_(std::move(workers)), upload_(std::move(upload)) {}

    [[nodiscard]] Classifier classifier() const override { return classify; }
    Task<GpuImage> thumbnail(fs::path file, int side) override {
        std::shared_ptr<SharedSearch> search = thumbnails_search_.lock();
        if (!search) {
            const auto dispose = [workers = workers_](SharedSearch* old) {
                workers.dispose(std::unique_ptr<SharedSearch>(old));
            };
            thumbnails_search_ = search = {new SharedSearch(roles_), dispose};
        }
        return make_thumbnail(upload_, large_image_turn_, std::move(search), std::move(file), side);
    }
    Task<SharedPreview> load(fs::path file, fs::path project) override {
        return load_file(workers_, upload_, roles_, std::move(file), std::move(project));
    }
    Task<SharedPreview> decode(const PreviewOutput& output) override {
        return decode_output(workers_, upload_, output);
    }
    Task<SharedPreview> load_text(fs::path file, std::uint64_t line) override {
        return load_lines(workers_, std::move(file), line);
    }
    [[nodiscard]] std::unique_ptr<SoundPlayer> make_player() override { return make_threaded_player(); }
    Task<double> find_sound_offset(fs::path source, fs::path result) override {
        return with_work(std::bind_front(tw::find_sound_offset, std::move(source), std::move(result)));
    }

private:
    Workers workers_;
    Uploader upload_;
    RoleCache roles_;
    std::weak_ptr<SharedSearch> thumbnails_search_;  ///< It lasts while any thumbnail is being made.
    std::shared_ptr<std::weak_ptr<void>> large_image_turn_ = std::make_shared<std::weak_ptr<void>>();
};

}  // namespace

std::unique_ptr<Previews> make_file_previews(Runner& runner, Uploader uploader) {
    return std::make_unique<FilePreviews>(runner.workers(), std::move(uploader));
}

}  // namespace tw
