#include "editor/fallback_fonts.hpp"

#include <tickwork/platform/fonts.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/context.hpp>

namespace tw {

FallbackFonts::FallbackFonts(Runner& runner) : scope_(runner) {
    listener_.Name = "missing letters";
    listener_.FontSrcContainsGlyph = [](ImFontAtlas*, ImFontConfig*, ImWchar) { return false; };
    listener_.FontBakedLoadGlyph = [](ImFontAtlas*, ImFontConfig* source, ImFontBaked*, void*, ImWchar letter,
                                      ImFontGlyph*, float*) {
        auto& listener = *static_cast<Listener*>(const_cast<ImFontLoader*>(source->FontLoader));
        const bool printable = letter > 0xa0 && letter != IM_UNICODE_CODEPOINT_INVALID;
        if (printable && listener.heard.insert(letter).second) listener.missing.push_back(letter);
        return false;
    };
    ImFontConfig source;
    source.FontLoader = &listener_;
    merge(source);
}

void FallbackFonts::merge(ImFontConfig source) {
    source.MergeMode = true;
    source.FontDataOwnedByAtlas = false;
    for (ImFont* font : {ui::Context::current().regular_font(), ui::Context::current().bold_font()}) {
        source.DstFont = font;
        ImGui::GetIO().Fonts->AddFont(&source);
    }
}

void FallbackFonts::update() {
    if (listener_.missing.empty() || !finder_.is_finished()) return;
    std::erase_if(listener_.missing,
                  [](ImWchar letter) { return ui::Context::current().regular_font()->IsGlyphInFont(letter); });
    if (listener_.missing.empty()) return;
    // Not on the reserved worker: the first search may take seconds to index the system's fonts.
    finder_ = scope_.start({.name = "Find a font", .kind = JobKind::internal}, find_fonts());
}

Task<> FallbackFonts::find_fonts() {
    const std::u32string letters(listener_.missing.begin(), listener_.missing.end());
    listener_.missing.clear();
    for (FontFace& face : co_await with_work([&](Work& work) { return find_fonts_with(letters, work); })) {
        ImFontConfig source;
        source.FontData = face.file.data();
        source.FontDataSize = static_cast<int>(face.file.size());
        source.FontNo = face.index;
        files_.push_back(std::move(face.file));
        merge(source);
    }
}

}  // namespace tw
