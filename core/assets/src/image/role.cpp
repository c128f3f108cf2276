#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <string>
#include <vector>

#include <tickwork/assets/texture.hpp>
#include <tickwork/base/text.hpp>

#include "image/pixels.hpp"

namespace tw {
namespace {

// Each list is words between spaces.
constexpr std::string_view normal_words = " n nm nml nor norm normal normals nrm nrml ddn ddna bump ";
constexpr std::string_view single_words =
    " ao occ occlusion ambientocclusion rough roughness rgh gloss glossiness smoothness metal metallic metalness"
    " height depth disp displacement bump cavity curvature thickness opacity alpha mask ";
constexpr std::string_view packed_words =
    " channels orm arm rma mra rmo mro mrao rmao ormh maskmap metalrough roughmetal metallicroughness "
    "metallicsmoothness"
    " metallicgloss occlusionroughnessmetallic ";
/// What may follow the telling word: a convention, a colour space, a resolution, a variant.
constexpr std::string_view filler_words =
    " gl dx ogl opengl directx unity unreal ue raw utility linear map tex texture k x px lod v bit png jpg copy ";

bool is_in(std::string_view list, const std::string& word) { return list.find(' ' + word + ' ') != list.npos; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

/// Splits at punctuation, digits and changes of case: "WallAOMap_2k" gives wall, ao, map, k.
std::vector<std::string> words_of(const std::string& stem) {
    std::vector<std::string> words;
    for (std::size_t i = 0; i < stem.size(); ++i) {
        if (!is_upper(stem[i]) && !is_lower(stem[i])) continue;
        const char before = i == 0 ? ' ' : stem[i - 1];
        const bool continues =
            is_lower(stem[i]) ? is_lower(before) || is_upper(before) : is_upper(before) && !is_lower(stem[i + 1]);
        if (!continues) words.emplace_back();
        words.back() += ascii_lower({&stem[i], 1});
    }
    return words;
}

struct Ending {
    std::string word;
    /// The word joined with the one before or the filler after, if that names a packed map.
    std::string packed;
};

Ending ending_of(const std::filesystem::path& name) {
    std::vector<std::string> words = words_of(name.stem().string());
    std::string filler;
    for (; !words.empty() && is_in(filler_words, words.back()); words.pop_back()) filler = words.back();
    if (words.empty()) return {};

    Ending ending{words.back()};
    for (const std::string& joined : {ending.word, ending.word + filler}) {
        if (is_in(packed_words, joined)) ending.packed = joined;
    }
    // "metal_height" is the height of a metal, but these pairs are two maps in one.
    constexpr std::string_view packable = " ao occlusion rough roughness smoothness gloss metal metallic metalness ";
    if (words.size() > 1 && is_in(packable, ending.word) && is_in(packable, words.end()[-2])) {
        ending.packed = words.end()[-2] + ' ' + ending.word;
    }
    for (const std::string_view suffix : {"map", "gl", "dx"}) {
        if (ending.word.ends_with(suffix)) ending.word.resize(ending.word.size() - suffix.size());
    }
    return ending;
}

/// Whether most pixels decode to unit vectors that face outwards and, on average, straight out.
bool looks_like_normals(const Image& image, bool skip_transparent) {
    // Odd steps, so that the grid doesn't fall in with a pattern that repeats at a power of two.
    const int step_x = image.width() / 128 | 1;
    const int step_y = image.height() / 128 | 1;
    const double scale = 2.0 / max_sample(image);
    std::array<double, 3> sum{};
    int seen = 0;
    int unit = 0;
    for (int y = step_y / 2; y < image.height(); y += step_y) {
        for (int x = step_x / 2; x < image.width(); x += step_x) {
            if (skip_transparent && sample(image, x, y, 3) == 0) continue;
            std::array<double, 3> v{};
            for (int c = 0; c < 3; ++c) sum[c] += v[c] = sample(image, x, y, c) * scale - 1;
            ++seen;
            if (std::abs(std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) - 1) <= 0.2 && v[2] > -0.05) ++unit;
        }
    }
    return 4 * unit >= 3 * seen && std::abs(sum[0]) <= 0.25 * seen && std::abs(sum[1]) <= 0.25 * seen &&
           sum[2] > 0.6 * seen;
}

bool looks_like_normals(const Image& image) {
    if (image.channels() < 3) return false;
    return looks_like_normals(image, false) || (image.has_alpha() && looks_like_normals(image, true));
}

}  // namespace

RoleChoice detect_role(const std::filesystem::path& name, const Image& image, Work& work) {
    const auto [word, packed] = ending_of(name);
    const auto choice = [](Role role, std::string_view ending, std::string_view finding) {
        return RoleChoice{role, std::format("the name ends in \"{}\"{}", ending, finding)};
    };
    // A sprite of an arm is cut out; a map of occlusion, roughness and metal is not.
    if (packed == "arm" && !is_opaque(image, work)) return choice(Role::color, packed, ", but it has transparency");
    if (!packed.empty()) return choice(Role::data, packed, ", as a packed map's does");

    const bool normal_name = is_in(normal_words, word) || word.ends_with("normal");
    if (normal_name && looks_like_normals(image)) return choice(Role::normal, word, " and the pixels are unit vectors");
    if (is_in(single_words, word)) {
        if (is_grey(image, work)) return choice(Role::data, word, " and the pixels are grey");
        return choice(Role::color, word, ", but the pixels are not grey");
    }
    if (normal_name) return choice(Role::color, word, ", but the pixels are not a normal map's");
    return {Role::color, "the name suggests no other role"};
}

}  // namespace tw
