#include "file_previews.hpp"

#include <algorithm>
#include <optional>

#include <tickwork/assets/kind.hpp>
#include <tickwork/assets/sound_track.hpp>
#include <tickwork/assets/texture_size.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/import/load_model.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/with_work.hpp>

#include "describe.hpp"
#include "describe_model.hpp"
#include "threaded_player.hpp"
#include "thumbnail_cache.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

AssetKind classify(std::string_view name) {
    const ContentKind kind = kind_by_name(name);
    if (kind == ContentKind::image || kind == ContentKind::gpu_texture) return AssetKind::image;
    if (kind == ContentKind::sound) return AssetKind::sound;
    return kind == ContentKind::model ? AssetKind::model : AssetKind::other;
}

AssetKind kind_of(const fs::path& file) { return classify(file.filename().string()); }

TextureMeasure measure(const fs::path& file, Work& work) try {
    const TextureSize size = read_texture_size(file, work).value_or(TextureSize());
    return {{size.pixels.width, size.pixels.height}, size.gpu_bytes.value_or(0)};
} catch (const FileError&) {
    return {};  // Its thumbnail and its preview give the cause.
}

// Cancelled jobs may outlive the `Previews`, so these own all that they use.

/// Only one at a time decodes an image larger than this, however many workers there are.
constexpr std::uint64_t large_image_bytes = 64'000'000;

/// The same for a model, by the memory that reading it takes.
constexpr std::uint64_t large_model_bytes = 256'000'000;

/// The turn lasts while the result does.
Task<std::shared_ptr<void>> take_turn(std::shared_ptr<std::weak_ptr<void>> turn) {
    co_await until([&] { return turn->expired(); });
    const auto own = std::make_shared<bool>();
    *turn = own;
    co_return own;
}

Task<DrawnThumbnail> draw_model_thumbnail(Workers workers, std::shared_ptr<std::weak_ptr<void>> turn, fs::path file,
                                          fs::path project, int side) {
    std::shared_ptr<void> own_turn;
    if (co_await on_worker([&] { return model_memory(file) > large_model_bytes; })) own_turn = co_await take_turn(turn);
    const OpenedModel opened = co_await open_model(std::move(workers), std::move(file), std::move(project));
    co_return co_await with_work([&](Work& work) {
        DrawnThumbnail drawn{model_thumbnail(opened.model, side, work)};
        for (const TriedFile& other : opened.tried) drawn.other_files.push_back(other.path);
        return drawn;
    });
}

Task<DrawnThumbnail> draw_thumbnail(std::shared_ptr<std::weak_ptr<void>> turn, std::shared_ptr<SharedSearch> roles,
                                    fs::path file, int side) {
    std::shared_ptr<void> own_turn;
    const auto decode = [&](Work& work) -> std::optional<Image> {
        if (kind_of(file) == AssetKind::sound) return sound_thumbnail(file, side, work);
        const std::uint64_t bytes = decoded_size(file);
        if (bytes > largest_preview_bytes) return Image();
        if (bytes > large_image_bytes && !own_turn) return std::nullopt;
        return image_thumbnail(file, side, *roles, work);
    };
    std::optional<Image> image = co_await with_work(decode);
    if (!image) {
        own_turn = co_await take_turn(turn);
        image = co_await with_work(decode);
    }
    co_return DrawnThumbnail{std::move(*image)};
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
    std::optional<OpenedModel> model;
    if (kind_of(file) == AssetKind::model) model = co_await open_model(workers, file, project);
    co_return co_await with_work([&](Work& work) {
        return share_file(workers, file, [&] {
            return model ? describe_model(*model, workers, upload, work) : describe_file(file, roles, upload, work);
        });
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
    [[nodiscard]] Measurer measurer() const override { return measure; }
    Task<LoadedThumbnail> thumbnail(fs::path file, fs::path project, int side) override {
        ThumbnailRequest request{.file = file, .side = side};
        if (kind_by_name(file) == ContentKind::image) request.roles = role_search();
        if (kind_of(file) == AssetKind::model) {
            request.reach = project;
            request.draw = std::bind_front(draw_model_thumbnail, workers_, large_file_turn_, file, project, side);
        } else {
            request.draw = std::bind_front(draw_thumbnail, large_file_turn_, role_search(), file, side);
        }
        return load_thumbnail(store_, roles_, upload_, std::move(request));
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
    std::shared_ptr<SharedSearch> role_search() {
        std::shared_ptr<SharedSearch> search = thumbnails_search_.lock();
        if (search) return search;
        const auto dispose = [workers = workers_](SharedSearch* old) {
            workers.dispose(std::unique_ptr<SharedSearch>(old));
        };
        thumbnails_search_ = search = {new SharedSearch(roles_), dispose};
        return search;
    }

    Workers workers_;
    Uploader upload_;
    RoleCache roles_;
    std::shared_ptr<ThumbnailStore> store_ = std::make_shared<ThumbnailStore>(user_folders().cache / "thumbnails");
    std::weak_ptr<SharedSearch> thumbnails_search_;  ///< It lasts while any thumbnail is being made.
    std::shared_ptr<std::weak_ptr<void>> large_file_turn_ = std::make_shared<std::weak_ptr<void>>();
};

}  // namespace

std::unique_ptr<Previews> make_file_previews(Runner& runner, Uploader uploader) {
    return std::make_unique<FilePreviews>(runner.workers(), std::move(uploader));
}

}  // namespace tw
