#include "fake_previews.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>

namespace tw::test {
namespace {

namespace fs = std::filesystem;

class FakePicture final : public Picture {
public:
    FakePicture(PixelSize size, bool is_float, std::shared_ptr<FakePreviews::Record> record,
                std::weak_ptr<const std::uint64_t> texture)
        : size_(size), is_float_(is_float), record_(std::move(record)), texture_(std::move(texture)) {}

    [[nodiscard]] int reductions() const override { return std::bit_width(static_cast<unsigned>(size_.width)); }
    [[nodiscard]] PixelSize size(int reduction) const override {
        return {std::max(1, size_.width >> reduction), std::max(1, size_.height >> reduction)};
    }
    [[nodiscard]] bool is_opaque() const override { return false; }
    [[nodiscard]] std::optional<FloatCurve> float_curve() const override {
        return is_float_ ? std::optional(FloatCurve::tone_map) : std::nullopt;
    }
    [[nodiscard]] std::array<float, 4> pixel(int x, int y) const override {
        if (is_float_) return {0.125F, 70000, -2.5F, 1};
        return {static_cast<float>(std::min(x, 255)), static_cast<float>(std::min(y, 255)), 7, 200};
    }
    [[nodiscard]] std::array<std::uint8_t, 3> shown_color(int, int, const PictureLook&) const override { return {}; }
    [[nodiscard]] GpuImage upload(int reduction, PixelArea part, const PictureLook& look) const override {
        record_->uploads.push_back({reduction, part, look.channels, look.exposure});
        return {texture_.lock(), {part.width, part.height}};
    }

private:
    PixelSize size_;
    bool is_float_;
    std::shared_ptr<FakePreviews::Record> record_;
    std::weak_ptr<const std::uint64_t> texture_;
};

template <class T>
Task<T> after_a_frame(T result) {
    co_await next_frame();
    co_return result;
}

class FakeModel final : public DrawableModel {
public:
    FakeModel(const std::string& content, std::shared_ptr<FakePreviews::Record> record,
              std::weak_ptr<const std::uint64_t> texture)
        : record_(std::move(record)), texture_(std::move(texture)) {
        std::istringstream words(content);
        words >> fitted_camera.radius;
        for (ModelAnimation each; words >> each.name >> each.seconds;) animations.push_back(each);
    }

    [[nodiscard]] Task<ModelPicture> draw(const ModelShot& shot) const override {
        record_->shots.push_back(shot);
        return after_a_frame(ModelPicture{{texture_.lock(), shot.size}, {1, 2.5, 3}});
    }
    [[nodiscard]] Task<ModelCamera> fit(std::size_t animation) const override {
        return after_a_frame(animations[animation].name == "leap" ? ModelCamera{.radius = 50} : fitted_camera);
    }

private:
    std::shared_ptr<FakePreviews::Record> record_;
    std::weak_ptr<const std::uint64_t> texture_;
};

class FakePlayer final : public SoundPlayer {
public:
    explicit FakePlayer(std::shared_ptr<FakePreviews::Record> record) : record_(std::move(record)) {}

    void set(const Playlist& playlist) override { record_->player.playlist = playlist; }
    void set_playing(bool playing) override { record_->player.status.is_playing = playing; }
    void seek(double seconds) override { record_->player.status.seconds = seconds; }
    [[nodiscard]] PlayerStatus status() const override { return record_->player.status; }

private:
    std::shared_ptr<FakePreviews::Record> record_;
};

Preview parse_sound(const fs::path& file, const std::string& content, int step, Work& /*work*/) {
    SoundPreview sound{.source = {file, {.size = content.size()}}, .waveform = {{{-0.5F, 0.5F}, {-1, 1}}}};
    SoundPreview::Loop loop;
    int steps = 1;
    std::istringstream(content) >> sound.seconds >> loop.start >> loop.end >> steps;
    if (sound.seconds <= 0) sound.seconds = 2;
    if (loop.end > 0) sound.loop = loop;
    sound.measured = static_cast<double>(step) / steps;
    Preview preview{
        .name = file.filename().string(),
        .file_size = content.size(),
        .facts = {{"Measured", "Step " + std::to_string(step)}, {"Loudness", "-9 LUFS"}, {"True peak", "-1 dBTP"}},
        .sound = std::move(sound)};
    if (step < steps) preview.read_more = std::bind_front(parse_sound, file, content, step + 1);
    return preview;
}

Task<std::string> read_text(fs::path file) {
    co_return co_await on_worker([&] {
        Work work;
        return std::string(to_text(read_file(file, work)));
    });
}

AssetKind classify(std::string_view name) {
    if (name.ends_with(".png") || name.ends_with(".dds")) return AssetKind::image;
    return name.ends_with(".wav") ? AssetKind::sound : AssetKind::other;
}

/// A .dds takes a byte for each pixel, and a .png four.
std::uint64_t gpu_bytes_of(const fs::path& file, PixelSize size) {
    return std::uint64_t{file.extension() == ".dds" ? 1U : 4U} * size.width * size.height;
}

TextureMeasure measure(const fs::path& file, Work& /*work*/) {
    PixelSize size;
    if (classify(file.string()) != AssetKind::image || !(std::ifstream(file) >> size.width >> size.height)) return {};
    return {size, gpu_bytes_of(file, size)};
}

}  // namespace

Previews::Measurer FakePreviews::measurer() const { return measure; }

Previews::Classifier FakePreviews::classifier() const { return classify; }

SharedPreview FakePreviews::parse(const fs::path& file, const std::string& content, std::uint64_t line) const {
    Preview preview{.name = file.filename().string(), .file_size = content.size()};
    if (classify(preview.name) == AssetKind::sound) {
        Work work;
        preview = parse_sound(file, content, 1, work);
    } else if (file.extension() == ".glb") {
        preview.facts = {{"Triangles", "0"}};
        preview.model = std::make_shared<FakeModel>(content, record_, texture_);
    } else if (file.extension() == ".txt") {
        preview.format = "UTF-8";
        preview.text = {.marked_line = line};
        std::istringstream lines(content);
        for (std::string each; std::getline(lines, each);) preview.text->lines.push_back(each);
    } else if (classify(preview.name) == AssetKind::image) {
        std::istringstream words(content);
        PixelSize size;
        if (!(words >> size.width >> size.height)) throw FileError(file, "is not an image");
        int mips = 1;
        int sprites = 0;
        words >> mips >> sprites;
        preview.format = "Fake";
        preview.gpu_bytes = gpu_bytes_of(file, size);
        preview.is_cooked = file.extension() == ".dds";
        preview.facts = {{"Pixels", std::to_string(size.width) + " by " + std::to_string(size.height)}};
        for (int mip = 0; mip < std::max(mips, 1); ++mip) {
            const PixelSize level{size.width >> mip, size.height >> mip};
            preview.mips.push_back(
                std::make_unique<FakePicture>(level, content.ends_with("floats"), record_, texture_));
        }
        for (int sprite = 0; sprite < sprites; ++sprite) {
            const int width = size.width / sprites;
            preview.sprites.push_back({"sprite " + std::to_string(sprite), {sprite * width, 0, width, size.height}});
        }
    }
    return std::make_shared<Preview>(std::move(preview));
}

Task<LoadedThumbnail> FakePreviews::thumbnail(fs::path file, fs::path /*project*/, int side) {
    record_->thumbnails_begun.push_back(file.filename().string());
    if (thumbnail_gate) co_await *thumbnail_gate;
    co_await load(file, {});
    record_->thumbnails_made.push_back(file.filename().string());
    LoadedThumbnail loaded{{texture_, {side, side}}};
    if (thumbnail_source.empty()) co_return loaded;
    const auto length = [source = thumbnail_source] {
        std::error_code missing;
        return fs::file_size(source, missing);
    };
    loaded.is_outdated = [length, then = length(), folder = thumbnail_source.parent_path(), record = record_](
                             ThumbnailCheck& round, Work& /*work*/) {
        round.folders.insert(folder);
        ++record->thumbnail_checks;
        return length() != then;
    };
    co_return loaded;
}

Task<SharedPreview> FakePreviews::load(fs::path file, fs::path /*project*/) {
    const std::string content = co_await read_text(file);
    co_return parse(file, content);
}

Task<SharedPreview> FakePreviews::load_text(fs::path file, std::uint64_t line) {
    if (file.extension() != ".txt") co_return nullptr;
    const std::string content = co_await read_text(file);
    co_return parse(file, content, line);
}

std::unique_ptr<SoundPlayer> FakePreviews::make_player() { return std::make_unique<FakePlayer>(record_); }

Task<double> FakePreviews::find_sound_offset(fs::path /*source*/, fs::path /*result*/) { co_return sound_offset; }

Task<SharedPreview> FakePreviews::decode(const PreviewOutput& output) {
    co_return parse(output.name, std::string(to_text(output.bytes)));
}

}  // namespace tw::test
