#include "editor/fallback_fonts.hpp"

#include <cstdlib>
#include <memory>
#include <optional>
#include <span>

#include <fontconfig/fontconfig.h>

#include <tickwork/base/file.hpp>
#include <tickwork/ui/context.hpp>

namespace tw {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Face {
    std::vector<std::uint8_t> file;
    int index = 0;
};

Owned<FcConfig> system_fonts() {
    // Our own copy of the library would look for its settings where it was built, not where the system keeps them.
    const char* chosen = std::getenv("FONTCONFIG_FILE");
    const auto* settings = reinterpret_cast<const FcChar8*>(chosen != nullptr ? chosen : "/etc/fonts/fonts.conf");
    Owned<FcConfig> config(FcConfigCreate(), FcConfigDestroy);
    if (FcConfigParseAndLoad(config.get(), settings, FcFalse) == FcTrue) FcConfigBuildFonts(config.get());
    return config;
}

/// Dear ImGui draws plain outlines only.
bool is_drawable(const FcPattern* font) {
    const auto has = [&](const char* property) {
        FcBool value = FcFalse;
        FcPatternGetBool(font, property, 0, &value);
        return value == FcTrue;
    };
    FcChar8* format = nullptr;
    if (FcPatternGetString(font, FC_FONTFORMAT, 0, &format) != FcResultMatch) return false;
    const std::string_view name = reinterpret_cast<const char*>(format);
    return has(FC_OUTLINE) && !has(FC_COLOR) && (name == "TrueType" || (name == "CFF" && !has(FC_VARIABLE)));
}

/// The system's most fitting faces that together have the letters, as far as any do.
std::vector<Face> faces_with(std::vector<ImWchar> letters) {
    const Owned<FcConfig> config = system_fonts();
    const Owned<FcPattern> wanted(FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")), FcPatternDestroy);
    FcConfigSubstitute(config.get(), wanted.get(), FcMatchPattern);
    FcConfigSetDefaultSubstitute(config.get(), wanted.get());
    FcResult result = FcResultNoMatch;
    const Owned<FcFontSet> fonts(FcFontSort(config.get(), wanted.get(), FcFalse, nullptr, &result), FcFontSetDestroy);
    std::vector<Face> faces;
    if (!fonts) return faces;
    for (const FcPattern* font : std::span(fonts->fonts, fonts->nfont)) {
        FcCharSet* has = nullptr;
        FcChar8* file = nullptr;
        int index = 0;
        if (!is_drawable(font) || FcPatternGetCharSet(font, FC_CHARSET, 0, &has) != FcResultMatch ||
            FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch) {
            continue;
        }
        if (std::erase_if(letters, [&](ImWchar letter) { return FcCharSetHasChar(has, letter) == FcTrue; }) == 0)
            continue;
        FcPatternGetInteger(font, FC_INDEX, 0, &index);
        Work work;
        // The upper half of the index picks an instance of a variable font.
        faces.push_back({read_file(reinterpret_cast<const char*>(file), work), index & 0xffff});
    }
    return faces;
}

}  // namespace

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
    std::vector<ImWchar> letters = std::exchange(listener_.missing, {});
    for (Face& face : co_await on_worker([&] { return faces_with(letters); })) {
        ImFontConfig source;
        source.FontData = face.file.data();
        source.FontDataSize = static_cast<int>(face.file.size());
        source.FontNo = face.index;
        files_.push_back(std::move(face.file));
        merge(source);
    }
}

}  // namespace tw
