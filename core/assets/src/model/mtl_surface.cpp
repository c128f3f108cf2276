#include <algorithm>
#include <format>
#include <map>
#include <optional>
#include <utility>

#include <tickwork/assets/model_surface.hpp>
#include <tickwork/assets/model_words.hpp>
#include <tickwork/base/text.hpp>

#include "model/phong.hpp"
#include "model/references.hpp"

namespace tw {
namespace {

using Color = std::array<double, 3>;
using gltf::trim;
using obj::take_word;
using enum MapSlot;

constexpr std::array<std::pair<std::string_view, MapSlot>, 22> slots{{
    {"map_kd", color},
    {"map_d", opacity},
    {"map_tr", opacity},
    {"map_pr", roughness},
    {"map_ns", roughness},
    {"map_pm", metal},
    {"norm", normal},
    {"map_kn", normal},
    {"map_norm", normal},
    {"bump", bump},
    {"map_bump", bump},
    {"map_ke", emissive},
    {"map_emissive", emissive},
    {"map_ks", specular},
    {"map_ao", occlusion},
    {"map_ka", other},
    {"refl", other},
    {"map_refl", other},
    {"disp", other_data},
    {"map_disp", other_data},
    {"map_ps", other},
    {"decal", other},
}};

/// Takes as many numbers as there are, up to three.
std::vector<double> take_numbers(std::string_view& line) {
    std::vector<double> numbers;
    for (std::string_view rest = line; numbers.size() < 3; line = rest) {
        const std::optional<double> number = obj::to_number(take_word(rest));
        if (!number) break;
        numbers.push_back(*number);
    }
    return numbers;
}

/// 3ds Max names files like "Map #2.png", so a comment starts only after an extension and a space.
std::string_view without_comment(std::string_view text) {
    for (std::size_t mark = text.find('#'); mark != std::string_view::npos; mark = text.find('#', mark + 1)) {
        const std::string_view path = trim(text.substr(0, mark));
        const std::size_t dot = path.find_last_of("./\\ ");
        const bool has_extension = dot != std::string_view::npos && path[dot] == '.' &&
                                   path.find_first_not_of("0123456789", dot + 1) != std::string_view::npos;
        if (has_extension && path.size() < mark) return path;
    }
    return text;
}

/// Reads the options, and then the path, which may hold spaces.
SurfaceMap read_map(std::string_view line) {
    SurfaceMap map;
    for (std::string_view rest = line;; line = rest) {
        const std::string option = ascii_lower(take_word(rest));
        if (option == "-s" || option == "-o" || option == "-t" || option == "-mm" || option == "-bm" ||
            option == "-boost" || option == "-texres") {
            const std::vector<double> numbers = take_numbers(rest);
            const std::size_t count = std::min<std::size_t>(numbers.size(), 2);
            if (option == "-s") std::copy_n(numbers.begin(), count, map.scale.begin());
            if (option == "-o") std::copy_n(numbers.begin(), count, map.offset.begin());
            if (option == "-bm" && count > 0) map.factor.fill(numbers[0]);
        } else if (option == "-clamp") {
            map.clamped.fill(take_word(rest) == "on");
        } else if (option == "-imfchan") {
            const std::size_t channel = std::string_view("rgb").find(ascii_lower(take_word(rest)));
            if (channel != std::string_view::npos) map.channel = static_cast<int>(channel);
        } else if (option.starts_with("-blend") || option == "-cc" || option == "-type") {
            take_word(rest);
        } else {
            map.path = without_comment(trim(line));
            return map;
        }
    }
}

/// One material's statements.
struct Statements {
    Surface surface;
    std::map<std::string, Color> values;

    [[nodiscard]] Color get(const std::string& key, double otherwise) const {
        const auto found = values.find(key);
        return found != values.end() ? found->second : Color{otherwise, otherwise, otherwise};
    }

    void add(std::string_view keyword, std::string_view line, bool is_blender) {
        const std::string key = ascii_lower(keyword);
        const auto* const slot = std::ranges::find_if(slots, [&](const auto& row) { return row.first == key; });
        if (slot == slots.end()) {
            std::vector<double> numbers = take_numbers(line);
            if (numbers.empty()) {
                // Such as "Kd spectral file.rfl", "Kd xyz 1 1 1" and "d -halo 0.5".
                if (key == "kd" || key == "ks" || key == "ke" || key == "d")
                    surface.left_out.push_back(std::format("the value of {}", keyword));
                return;
            }
            numbers.resize(3, numbers[0]);
            values[key] = {numbers[0], numbers[1], numbers[2]};
            return;
        }
        SurfaceMap map = read_map(line);
        map.slot_name = keyword;
        // Blender writes its roughness and metal maps in the classic slots.
        map.slot = is_blender && key.ends_with("refl") ? metal : slot->second;
        map.is_strength = map.slot == specular && is_blender;
        map.inverted = key == "map_ns" && !is_blender;
        if (map.slot != bump && map.slot != normal) map.factor.fill(1);
        if (map.path.empty() || map.path == ".") return;
        const bool wins = key == "map_pr" || key == "map_pm";
        surface.maps.insert(wins ? surface.maps.begin() : surface.maps.end(), std::move(map));
    }

    Surface finish(bool is_blender) {
        surface.color = get("kd", 0.8);
        surface.emissive = get("ke", 0);
        surface.opacity = get("d", 1 - get("tr", 0)[0])[0];
        const double exponent = get("ns", 0)[0];
        const double shown = is_blender ? blender_roughness(exponent, 1000) : phong_roughness(exponent);
        surface.roughness = get("pr", shown)[0];
        // Blender writes a metal's share as the ambient colour, with a lighting model that has reflections.
        const double model = get("illum", 2)[0];
        surface.metal = get("pm", is_blender && (model == 3 || model == 6) ? get("ka", 0)[0] : 0)[0];
        surface.specular = is_blender ? scaled(get("ks", 0.5), 2) : phong_specular(get("ks", 0.5));
        // Programs write an index of 1 when they have none.
        if (get("ni", 1)[0] > 1) surface.index_of_refraction = get("ni", 1)[0];
        surface.coat = get("pc", 0)[0];
        surface.coat_roughness = get("pcr", 0)[0];
        // A colour tints its map, but a grey is only a default: Maya writes black beside each map.
        const Color& tint = surface.color;
        for (SurfaceMap& map : surface.maps) {
            if (is_blender) {
                // It writes the colour that the map replaced, which for emission is multiplied by the strength.
                if (map.slot == emissive) map.factor.fill(std::max(std::ranges::max(surface.emissive), 1.0));
                continue;
            }
            if (map.slot == color && (tint[0] != tint[1] || tint[0] != tint[2])) map.factor = tint;
            if (map.slot == emissive && surface.emissive != Color{}) map.factor = surface.emissive;
        }
        return std::move(surface);
    }
};

}  // namespace

std::vector<Surface> read_mtl_surfaces(std::string_view text, Work& work) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    const bool is_blender = text.starts_with("# Blender");
    std::vector<Surface> surfaces;
    std::optional<Statements> current;
    while (!text.empty()) {
        work.check();
        std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        const std::string_view keyword = take_word(line);
        if (equals_lower(keyword, "newmtl")) {
            if (current) surfaces.push_back(current->finish(is_blender));
            current = Statements{.surface = {.name = std::string(trim(line))}};
        } else if (current && !keyword.starts_with('#')) {
            current->add(keyword, line, is_blender);
        }
    }
    if (current) surfaces.push_back(current->finish(is_blender));
    return surfaces;
}

}  // namespace tw
