#include <tickwork/platform/fonts.hpp>

#include <fontconfig/fontconfig.h>

#include <cstdlib>
#include <memory>
#include <span>

#include <tickwork/base/file.hpp>

namespace tw {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<FcConfig> system_fonts() {
    // Our own copy of the library would look for its settings where it was built, not where the system keeps them.
    const char* chosen = std::getenv("FONTCONFIG_FILE");
    const auto* settings = reinterpret_cast<const FcChar8*>(chosen != nullptr ? chosen : "/etc/fonts/fonts.conf");
    Owned<FcConfig> config(FcConfigCreate(), FcConfigDestroy);
    if (FcConfigParseAndLoad(config.get(), settings, FcFalse) == FcTrue) FcConfigBuildFonts(config.get());
    return config;
}

bool has_plain_outlines(const FcPattern* font) {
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

}  // namespace

std::vector<FontFace> find_fonts_with(std::u32string letters, Work& work) {
    const Owned<FcConfig> config = system_fonts();
    const Owned<FcPattern> wanted(FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")), FcPatternDestroy);
    FcConfigSubstitute(config.get(), wanted.get(), FcMatchPattern);
    FcConfigSetDefaultSubstitute(config.get(), wanted.get());
    FcResult result = FcResultNoMatch;
    const Owned<FcFontSet> fonts(FcFontSort(config.get(), wanted.get(), FcFalse, nullptr, &result), FcFontSetDestroy);
    std::vector<FontFace> faces;
    if (!fonts) return faces;
    for (const FcPattern* font : std::span(fonts->fonts, fonts->nfont)) {
        FcCharSet* has = nullptr;
        FcChar8* file = nullptr;
        int index = 0;
        if (!has_plain_outlines(font) || FcPatternGetCharSet(font, FC_CHARSET, 0, &has) != FcResultMatch ||
            FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch) {
            continue;
        }
        if (std::erase_if(letters, [&](char32_t letter) { return FcCharSetHasChar(has, letter) == FcTrue; }) == 0)
            continue;
        FcPatternGetInteger(font, FC_INDEX, 0, &index);
        // The upper half of the index picks an instance of a variable font.
        faces.push_back({read_file(reinterpret_cast<const char*>(file), work), index & 0xffff});
    }
    return faces;
}

}  // namespace tw
