#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include <sndfile.h>

#include <tickwork/assets/sound.hpp>

#include "sound/container.hpp"
#include "sound/file_window.hpp"

namespace tw::sound {

/// Decodes a file, and throws `FileError` unless it gives every frame that it declares.
class Reader {
public:
    Reader(const std::filesystem::path& file, Work& work);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    [[nodiscard]] const SoundInfo& info() const { return info_; }
    /// The frame that is read next.
    [[nodiscard]] std::uint64_t position() const { return position_; }
    [[nodiscard]] double fraction() const { return static_cast<double>(position_) / info_.frames; }

    /// The next frames, interleaved, or none at the end. They last until the next call, and may be changed.
    [[nodiscard]] std::span<float> next(std::uint64_t most = UINT64_MAX);
    void seek(std::uint64_t frame);
    /// For a reader that outlives the call that opened it.
    void go_on_as(Work& work) { work_ = &work; }

private:
    static SF_VIRTUAL_IO callbacks();
    SF_INFO open();
    std::size_t decode(std::size_t frames);
    std::uint64_t count_frames();
    void reorder(std::span<float> samples) const;

    Work* work_;
    FileWindow file_;
    Container container_;
    std::uint64_t offset_ = 0;
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> decoder_{nullptr, sf_close};
    SoundInfo info_;
    std::vector<int> positions_;  ///< As `StoredLayout::positions`.
    std::uint64_t position_ = 0;
    std::vector<float> samples_;
};

}  // namespace tw::sound
