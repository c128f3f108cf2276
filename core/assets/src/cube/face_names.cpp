#include <tickwork/assets/cube.hpp>

#include <algorithm>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

constexpr std::string_view separators = "_-. ";

struct FaceWord {
    std::string word;
    std::size_t face;
    bool is_relative;
};

/// The longest come first, so that "neg-x" isn't taken for "-x".
std::vector<FaceWord> face_words() {
    std::vector<FaceWord> words;
    for (std::size_t face = 0; face < 6; ++face) {
        const char axis = "xyz"[face / 2];
        const std::string sign = face % 2 == 0 ? "positive" : "negative";
        for (const std::string& word : {sign, sign.substr(0, 3)}) {
            for (const char* gap : {"", "_", "-"}) {
                words.push_back({word + gap + axis, face, false});
                words.push_back({axis + (gap + word), face, false});
            }
        }
        for (const char letter : {sign.front(), face % 2 == 0 ? '+' : '-'}) {
            words.push_back({{letter, axis}, face, false});
            words.push_back({{axis, letter}, face, false});
        }
    }
    constexpr auto relative = std::to_array<std::pair<const char*, std::size_t>>({{"right", 0},
                                                                                  {"rt", 0},
                                                                                  {"left", 1},
                                                                                  {"lf", 1},
                                                                                  {"top", 2},
                                                                                  {"up", 2},
                                                                                  {"bottom", 3},
                                                                                  {"down", 3},
                                                                                  {"dn", 3},
                                                                                  {"front", 4},
                                                                                  {"ft", 4},
                                                                                  {"back", 5},
                                                                                  {"bk", 5}});
    for (const auto& [word, face] : relative) words.push_back({word, face, true});
    std::ranges::stable_sort(words, std::greater(), [](const FaceWord& each) { return each.word.size(); });
    return words;
}

bool is_between(char letter, char first, char last) { return letter >= first && letter <= last; }

/// Whether a word starts at this place, as after an underscore or in "skyLeft".
bool starts_word(std::string_view stem, std::size_t place) {
    if (place == 0 || separators.find(stem[place - 1]) != std::string_view::npos) return true;
    if (stem[place] == '+' || stem[place] == '-') return true;
    return is_between(stem[place - 1], '0', '9') ||
           (is_between(stem[place], 'A', 'Z') && is_between(stem[place - 1], 'a', 'z'));
}

std::string without_last_separators(std::string_view text) {
    return std::string(text.substr(0, text.find_last_not_of(separators) + 1));
}

std::optional<FaceName> by_last_word(std::string_view stem) {
    static const std::vector<FaceWord> words = face_words();
    const std::string lower = ascii_lower(stem);
    for (const auto& [word, face, is_relative] : words) {
        if (!lower.ends_with(word)) continue;
        // The Source engine joins its two letters to the name, as in "desertrt".
        const std::size_t start = stem.size() - word.size();
        if ((is_relative && word.size() == 2) || starts_word(stem, start)) {
            return FaceName{face, without_last_separators(stem.substr(0, start)), is_relative};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<FaceName> parse_face_name(std::string_view stem) {
    // A resolution may follow, as in "sky_px_2k".
    const std::size_t last_gap = stem.find_last_of(separators);
    const bool ends_in_size = last_gap != std::string_view::npos && stem.size() - last_gap > 2 && stem.ends_with('k') &&
                              stem.find_first_not_of("0123456789", last_gap + 1) == stem.size() - 1;
    const std::string_view size = ends_in_size ? stem.substr(last_gap) : "";
    std::optional<FaceName> name = by_last_word(stem.substr(0, stem.size() - size.size()));
    if (!name) return name;
    // Unity's skies are named both ways and numbered, as in "Sky_2_Left+X".
    if (const std::optional<FaceName> other = by_last_word(name->cube);
        other && other->is_relative && !name->is_relative && other->face / 2 == name->face / 2 &&
        other->cube.size() >= 2 && is_between(other->cube.back(), '0', '5')) {
        name->cube = without_last_separators(std::string_view(other->cube).substr(0, other->cube.size() - 1));
    }
    name->cube += size.substr(name->cube.empty() && !size.empty() ? 1 : 0);
    return name;
}

}  // namespace tw
