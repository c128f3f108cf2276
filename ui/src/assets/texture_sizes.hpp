#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <tickwork/ui/previews.hpp>

namespace tw::ui::browser {

/// What the headers of a listing's files say, by entry, as far as they have been read.
/// Any thread may call any member, and none waits.
class TextureSizes {
public:
    explicit TextureSizes(std::size_t count = 0) : slots_(count) {}

    /// Nothing until it has been read. It is all zeros for a file that is no texture, or a bad one.
    [[nodiscard]] std::optional<TextureMeasure> find(std::size_t entry) const {
        const Slot& slot = slots_[entry];
        if (!slot.is_read) return std::nullopt;
        return TextureMeasure{{slot.width, slot.height}, slot.gpu_bytes};
    }

    void set(std::size_t entry, const TextureMeasure& measure) {
        Slot& slot = slots_[entry];
        slot.width = measure.pixels.width;
        slot.height = measure.pixels.height;
        slot.gpu_bytes = measure.gpu_bytes;
        if (!slot.is_read.exchange(true)) ++read_count_;
    }

    [[nodiscard]] std::size_t read_count() const { return read_count_; }
    [[nodiscard]] bool is_complete() const { return read_count_ == slots_.size(); }

private:
    struct Slot {
        std::atomic<int> width;
        std::atomic<int> height;
        std::atomic<std::uint64_t> gpu_bytes;
        std::atomic<bool> is_read;
    };

    std::vector<Slot> slots_;
    std::atomic<std::size_t> read_count_ = 0;
};

}  // namespace tw::ui::browser
