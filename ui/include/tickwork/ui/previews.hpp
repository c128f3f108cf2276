#pragma once

// What the panels need in order to show a file. The host implements it, so that they know no codec and no GL.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/coro/task.hpp>
#include <tickwork/tool/engine.hpp>
#include <tickwork/ui/sound_player.hpp>

namespace tw {

enum class AssetKind : std::uint8_t { folder, image, sound, model, other };

struct PixelSize {
    int width = 0;
    int height = 0;

    bool operator==(const PixelSize&) const = default;
};

struct PixelArea {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
};

/// Pixels that ImGui can draw, for as long as a copy lives. It belongs to the UI thread.
struct GpuImage {
    std::shared_ptr<const std::uint64_t> texture;  ///< An `ImTextureID`, or null.
    PixelSize size;
    bool opaque = true;
};

/// All but `all` are shown opaque, and a single channel as grey.
enum class Channels : std::uint8_t { all, color, red, green, blue, alpha };

/// How floats become the screen's values.
enum class FloatCurve : std::uint8_t { none, srgb, tone_map };

/// How a picture is shown.
struct PictureLook {
    Channels channels = Channels::all;
    /// In stops: each doubles the light.
    float exposure = 0;
    FloatCurve curve = FloatCurve::none;

    bool operator==(const PictureLook&) const = default;
};

/// A decoded image of any size. Only the parts that are on show ever reach the GPU.
class Picture {
public:
    virtual ~Picture() = default;

    /// Reduction 0 is the image itself, and each further one has half the sides, rounded down.
    [[nodiscard]] virtual int reductions() const = 0;
    [[nodiscard]] virtual PixelSize size(int reduction) const = 0;
    [[nodiscard]] virtual bool is_opaque() const = 0;

    /// The curve that suits a picture of floats. One of integers has none.
    [[nodiscard]] virtual std::optional<FloatCurve> float_curve() const = 0;

    /// Red, green, blue and alpha as they are stored: to 255 or 65,535, or any float.
    [[nodiscard]] virtual std::array<float, 4> pixel(int x, int y) const = 0;
    /// Its red, green and blue on the screen.
    [[nodiscard]] virtual std::array<std::uint8_t, 3> shown_color(int x, int y, const PictureLook& look) const = 0;

    /// Uploads a part of a reduction at once, so keep it small and call it from a job, between slices.
    [[nodiscard]] virtual GpuImage upload(int reduction, PixelArea part, const PictureLook& look) const = 0;
};

struct Fact {
    std::string name;
    std::string value;
};

struct SpriteOutline {
    std::string name;
    PixelArea area;
};

/// The lowest and highest sample of a stretch of sound, from -1 to 1.
struct SoundPeak {
    float low = 0;
    float high = 0;
};

struct SoundPreview {
    /// In seconds.
    struct Loop {
        double start = 0;
        double end = 0;
    };

    PlayedSound source;
    double seconds = 0;
    std::optional<Loop> loop;
    std::vector<std::vector<SoundPeak>> waveform;  ///< By channel.
    double measured = 1;                           ///< How much of the sound the waveform covers so far.
};

/// A part of a text file.
struct TextPreview {
    std::uint64_t first_line = 1;
    std::vector<std::string> lines;
    bool reaches_end = true;
    std::uint64_t marked_line = 0;  ///< 0 is none.
};

class DrawableModel;

/// All that is shown of one file. It has at most one kind of content: a picture, a sound or text.
struct Preview {
    std::string name;
    std::uint64_t file_size = 0;
    std::uint64_t gpu_bytes = 0;  ///< Of a texture, as `audit` counts it.
    bool is_cooked = false;       ///< A GPU takes it as it is stored.
    std::string format;           ///< "PNG", "DDS BC7".
    std::vector<Fact> facts;
    std::vector<std::string> warnings;
    std::vector<std::unique_ptr<const Picture>> mips;  ///< One for a plain image; none for other content.
    std::vector<SpriteOutline> sprites;
    std::shared_ptr<const DrawableModel> model;
    std::optional<SoundPreview> sound;
    std::optional<TextPreview> text;

    /// Set while the file is only partly read. Call it once, on a worker: it soon gives a fuller preview.
    std::function<Preview(Work&)> read_more;

    /// Other files in these folders had a say in it, as materials do in a texture's role.
    std::vector<std::filesystem::path> evidence_folders;
    /// For a worker: whether they would now say something else. It is set if there are any such folders.
    std::function<bool(Work&)> is_outdated;
};

/// Shares a large value. Whoever drops the last pointer, a worker frees it.
template <class T>
[[nodiscard]] std::shared_ptr<const T> share_large(const Workers& workers, T value) {
    const auto held = std::make_shared<Held<T>>(workers, std::move(value));
    return {held, &**held};
}

/// Made by `share_large`.
using SharedPreview = std::shared_ptr<const Preview>;

/// One round of checks, of all the thumbnails that are on show.
struct ThumbnailCheck {
    std::set<std::filesystem::path> folders;  ///< Each check adds those in which a change could alter its answer.
    std::shared_ptr<void> shared;             ///< The checks' own, so that a round searches each folder once.
};

struct LoadedThumbnail {
    using Check = std::function<bool(ThumbnailCheck& round, Work& work)>;

    GpuImage image;
    /// For a worker: whether anything that it was made from has changed, such as a model's textures. It may be unset.
    Check is_outdated;
};

/// What a texture's header says. What it doesn't say is 0.
struct TextureMeasure {
    PixelSize pixels;
    std::uint64_t gpu_bytes = 0;
};

/// Its tasks decode on workers, and throw `FileError` for a bad file.
class Previews {
public:
    virtual ~Previews() = default;

    /// Goes by the name alone. Any thread may call it, even after this object is gone.
    using Classifier = AssetKind (*)(std::string_view name);
    [[nodiscard]] virtual Classifier classifier() const = 0;
    /// For any worker, even after this object is gone. It gives zeros for a bad file, and for one that is no texture.
    using Measurer = TextureMeasure (*)(const std::filesystem::path& file, Work& work);
    [[nodiscard]] virtual Measurer measurer() const = 0;

    /// For an image, a sound or a model. It fits a square of `side` pixels, and is never enlarged. It may be empty.
    /// Here and in `load`, of the other files that this one names, only those in `project` or beside it are opened.
    virtual Task<LoadedThumbnail> thumbnail(std::filesystem::path file, std::filesystem::path project, int side) = 0;
    virtual Task<SharedPreview> load(std::filesystem::path file, std::filesystem::path project) = 0;
    /// For an image that is only in memory. `output` must live until the task has ended.
    virtual Task<SharedPreview> decode(const PreviewOutput& output) = 0;
    /// The part of a file around a line, which is marked, whatever else `load` would make of it. Null if it isn't text.
    virtual Task<SharedPreview> load_text(std::filesystem::path file, std::uint64_t line) = 0;

    [[nodiscard]] virtual std::unique_ptr<SoundPlayer> make_player() = 0;
    /// How many seconds into `source` the sound that was made of it begins.
    virtual Task<double> find_sound_offset(std::filesystem::path source, std::filesystem::path result) = 0;
};

}  // namespace tw
