#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/ui/drawable_model.hpp>
#include <tickwork/ui/previews.hpp>

namespace tw::test {

/// Previews of files that are only text, with no codec and no GPU.
///
/// An image (.png or .dds) holds its width, its height and, if it likes, a number of mip levels and of sprites:
/// "64 32". Each pixel's red is its x and its green its y, up to 255. An image that holds anything else is a bad
/// file. A sound (.wav) holds its seconds and, if it likes, its loop's start and end and the steps that measuring it
/// takes: "10 2 4 3". Only a .txt file is text, and all of it is shown.
/// An image that ends with "floats" has those, and every pixel alike.
/// A model (.glb) holds its radius, and then each animation's name and length: "2 walk 1.5".
class FakePreviews final : public Previews {
public:
    struct Upload {
        int reduction = 0;
        PixelArea part;
        Channels channels = Channels::all;
        float exposure = 0;
    };
    /// What the player was last told. It plays nothing, and its place moves only when it is set.
    struct Player {
        Playlist playlist;
        PlayerStatus status;
    };
    struct Record {
        std::vector<std::string> thumbnails_begun;
        std::vector<std::string> thumbnails_made;
        std::atomic<int> thumbnail_checks;
        std::vector<Upload> uploads;
        std::vector<ModelShot> shots;
        Player player;
    };

    [[nodiscard]] Classifier classifier() const override;
    [[nodiscard]] Measurer measurer() const override;
    Task<LoadedThumbnail> thumbnail(std::filesystem::path file, std::filesystem::path project, int side) override;
    Task<SharedPreview> load(std::filesystem::path file, std::filesystem::path project) override;
    Task<SharedPreview> decode(const PreviewOutput& output) override;
    Task<SharedPreview> load_text(std::filesystem::path file, std::uint64_t line) override;
    [[nodiscard]] std::unique_ptr<SoundPlayer> make_player() override;
    Task<double> find_sound_offset(std::filesystem::path source, std::filesystem::path result) override;

    [[nodiscard]] Record& record() const { return *record_; }
    /// How many `GpuImage`s are alive.
    [[nodiscard]] long live_images() const { return texture_.use_count() - 1; }

    /// If set, no thumbnail ends before this does.
    std::optional<Event<>> thumbnail_gate;
    /// If set, every thumbnail is outdated once this file has another length.
    std::filesystem::path thumbnail_source;
    double sound_offset = 0;

private:
    [[nodiscard]] SharedPreview parse(const std::filesystem::path& file, const std::string& content,
                                      std::uint64_t line = 0) const;

    std::shared_ptr<Record> record_ = std::make_shared<Record>();
    std::shared_ptr<const std::uint64_t> texture_ = std::make_shared<std::uint64_t>(1);
};

}  // namespace tw::test
