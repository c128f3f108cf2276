#include "image/role_name.hpp"

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <unordered_map>
#include <vector>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

enum Trait : std::uint8_t {
    anywhere = 1,  ///< It needn't end the name.
    height = 2,
    packable = 4,  ///< Two such words in a row name a packed map.
    filler = 8,    ///< It may follow the last word: a convention, a colour space, a resolution.
    widget = 16,
    technical = 32,  ///< After "normal", it shows that a map is meant.
};

struct Entry {
    Meaning meaning = Meaning::none;
    int traits = 0;
};

using Dictionary = std::unordered_map<std::string_view, Entry>;

Dictionary make_dictionary() {
    using enum Meaning;
    const std::initializer_list<std::pair<Entry, std::string_view>> lists{
        {{color, anywhere}, "albedo diffuse difuse basecolor basecolour emissive emission"},
        {{color}, "diff dif alb"},
        {{maybe_color}, "color colour col label labels preview thumbnail"},
        {{normal, anywhere}, "normals normalmap normalgl normaldx nrm nrml nml ddn ddna"},
        {{maybe_normal, anywhere}, "normal norm nor nm"},
        {{maybe_normal}, "n"},
        {{packed, anywhere},
         "orm ormh rma mra rmo mro mrao rmao maskmap metalrough roughmetal metallicroughness metallicsmoothness "
         "metallicgloss occlusionroughnessmetallic"},
        {{packed}, "channels"},
        {{map, anywhere | packable},
         "ao occlusion ambientocclusion roughness roughnes roughtness glossiness smoothness metalness metallness"},
        {{map, anywhere}, "rgh curvature thickness opacity"},
        {{map, anywhere | height}, "displacement heightmap heightfield bumpmap depthmap"},
        {{maybe_map, anywhere | packable}, "rough gloss metal metallic metalic met"},
        {{maybe_map, anywhere}, "aniso anisotropy iridescence transmission clearcoat"},
        {{maybe_map, anywhere | height}, "height disp displace elevation bump"},
        {{maybe_map, height}, "depth"},
        {{maybe_map}, "occ cavity alpha"},
        {{arm}, "arm"},
        {{mask}, "mask"},
        {{letter}, "r m"},
        {{letter, height}, "h"},
        {{state, anywhere}, "pressed hover hovered disabled selected focused highlighted clicked"},
        {{state}, "press down over active focus disable select highlight"},
        {{limb}, "leg legs head hand foot torso body forearm"},
        {{none, filler | technical}, "gl dx ogl opengl directx map tangent ts object obj os world ws"},
        {{none, filler}, "unity unreal ue raw utility linear tex texture k x px lod v bit png jpg copy"},
        {{none, widget}, "btn button ic icon tab checkbox radio slider scrollbar toggle cursor menu ui gui"},
    };
    Dictionary dictionary;
    for (const auto& [entry, words] : lists) {
        for (const auto word : std::views::split(words, ' ')) dictionary[{word.begin(), word.end()}] = entry;
    }
    return dictionary;
}

Entry look_up(std::string_view word) {
    static const Dictionary dictionary = make_dictionary();
    const auto found = dictionary.find(word);
    return found == dictionary.end() ? Entry() : found->second;
}

struct Word {
    std::string_view text;
    Entry entry;

    [[nodiscard]] bool has(Trait trait) const { return (entry.traits & trait) != 0; }
    [[nodiscard]] bool is_normal() const {
        return entry.meaning == Meaning::normal || entry.meaning == Meaning::maybe_normal;
    }
};

/// Also finds words that were run together with others, as in "rocknormal" and "aomap".
Word make_word(std::string_view text) {
    Word word{text, look_up(text)};
    if (word.entry.meaning != Meaning::none || word.entry.traits != 0) return word;
    if (text.ends_with("map") && text.size() > 4) word.entry = look_up(text.substr(0, text.size() - 3));
    for (const std::string_view end : {"normal", "normalmap", "roughness", "heightmap", "albedo", "diffuse"}) {
        if (text.ends_with(end)) return {text.substr(text.size() - end.size()), look_up(end)};
    }
    return word;
}

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

/// Splits at punctuation, digits and changes of case: "WallAOMap_2k" gives wall, ao, map, k. They point into `lower`.
std::vector<Word> words_of(std::string_view stem, std::string_view lower) {
    const auto at = [&](std::size_t index) { return index < stem.size() ? stem[index] : ' '; };
    std::vector<Word> words;
    for (std::size_t start = 0, end = 0; start < stem.size(); start = std::max(end, start + 1)) {
        for (end = start; is_upper(at(end)) && (end == start || !is_lower(at(end + 1)));) ++end;
        if (end <= start + 1) {
            while (is_lower(at(end))) ++end;
        }
        if (end > start) words.push_back(make_word(lower.substr(start, end - start)));
    }
    return words;
}

/// Takes in the words around `words[index]` that change its meaning, and gives the first that belongs to it.
std::size_t read_phrase(const std::vector<Word>& words, std::size_t index, RoleName& name) {
    const Word& word = words[index];
    name.meaning = word.entry.meaning;
    name.word = word.text;
    if (index + 1 < words.size()) {
        const Word& next = words[index + 1];
        if (word.is_normal() && next.has(technical)) name.meaning = Meaning::normal;
        if (name.meaning == Meaning::mask && next.text == "map") name.meaning = Meaning::packed;
        if (name.meaning == Meaning::maybe_map && next.text == "map") name.meaning = Meaning::map;
    }
    const std::string_view before = index > 0 ? words[index - 1].text : "";
    if (before == "base" && word.text.starts_with("col")) name.meaning = Meaning::color;
    if (before == "base" || before == "ambient") return index - 1;
    // "metal_ao" may be the occlusion of a metal, but that is data too.
    for (; index > 0 && word.has(packable) && words[index - 1].has(packable); --index) {
        name.meaning = Meaning::packed;
        name.word = std::string(words[index - 1].text) + ' ' + name.word;
    }
    return index;
}

/// Whether an earlier word says more than what has been read of the name's end.
bool gives_way(const RoleName& name, const Word& earlier) {
    using enum Meaning;
    const Meaning meaning = earlier.entry.meaning;
    if (name.meaning == none) return true;
    if (meaning == maybe_map || meaning == state) return false;
    // In "normal_metal_plate" and "roughness_arm", the later word is only what the map is for.
    if (name.meaning == maybe_map) return !name.is_last || meaning == map || meaning == packed;
    return name.meaning == limb || name.meaning == arm || name.meaning == mask || name.meaning == letter;
}

}  // namespace

Siblings RoleName::as_sibling() const {
    using enum Meaning;
    if (meaning == state) return Siblings::states;
    if (meaning == limb) return Siblings::limbs;
    const bool is_map = meaning == color || meaning == normal || meaning == packed || meaning == map;
    return is_map ? Siblings::maps : Siblings::none;
}

bool RoleName::is_settled_by(Siblings siblings) const {
    using enum Meaning;
    if (siblings == Siblings::states) return meaning == maybe_normal;
    if (siblings == Siblings::limbs) return meaning == arm;
    if (meaning == maybe_map) return is_last || !set.empty();
    return is_last && (meaning == maybe_normal || meaning == arm || meaning == mask || meaning == letter);
}

RoleName read_role_name(std::string_view leaf) {
    const std::string_view stem = leaf.substr(0, leaf.rfind('.'));
    const std::string lower = ascii_lower(stem);
    const std::vector<Word> words = words_of(stem, lower);

    RoleName name{.has_widget_word = stem.ends_with(".9")};  // Android's stretchable images.
    bool is_last = true;
    for (std::size_t index = words.size(); index-- > 0;) {
        const Word& word = words[index];
        name.has_widget_word |= word.has(widget);
        if (word.entry.meaning != Meaning::none && (is_last || word.has(anywhere))) {
            name.has_normal_word |= word.is_normal();
            name.has_height_word |= word.has(height);
            if (gives_way(name, word)) {
                name.is_last = is_last || (name.is_last && name.meaning == Meaning::maybe_map);
                const Word& first = words[read_phrase(words, index, name)];
                name.set = lower.substr(0, first.text.data() - lower.data());
            }
        }
        is_last = is_last && word.has(filler);
    }
    name.set.erase(name.set.find_last_not_of(" _-.") + 1);
    return name;
}

}  // namespace tw
