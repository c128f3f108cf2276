#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include <imgui_internal.h>

#include <tickwork/coro/coro.hpp>

namespace tw {

/// Finds a font of the system for each letter that Inter lacks, such as those of a Chinese file name.
/// It looks only once such a letter has been drawn, and on a worker.
class FallbackFonts {
public:
    /// Adds itself to the fonts of the current context, which must not be drawn with once this is gone.
    explicit FallbackFonts(Runner& runner);
    FallbackFonts(const FallbackFonts&) = delete;
    FallbackFonts& operator=(const FallbackFonts&) = delete;
    ~FallbackFonts() = default;

    /// Call it between frames.
    void update();

private:
    /// The last of a font's sources. It has no glyphs, and notes the letters that get as far as it.
    struct Listener : ImFontLoader {
        std::set<ImWchar> heard;
        std::vector<ImWchar> missing;
    };

    Task<> find_fonts();
    void merge(ImFontConfig source);

    Listener listener_;
    std::vector<std::vector<std::uint8_t>> files_;
    AnyJob finder_;
    Scope scope_;
};

}  // namespace tw
