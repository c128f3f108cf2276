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

}  // namespace

std::optional<FaceName> parse_face_name(std::string_view stem) {
    static const std::vector<FaceWord> words = face_words();
    const std::string lower = ascii_lower(stem);
    for (const auto& [word, face, is_relative] : words) {
        if (!lower.ends_with(word) || !starts_word(stem, stem.size() - word.size())) continue;
        const std::string_view cube = stem.substr(0, stem.size() - word.size());
        return FaceName{face, std::string(cube.substr(0, cube.find_last_not_of(separators) + 1)), is_relative};
    }
    return std::nullopt;
}

}  // namespace tw
