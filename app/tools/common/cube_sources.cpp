#include "cube_sources.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include <tickwork/assets/cube.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

/// Fewer may be panoramas that happen to be named so, such as a pair for the left eye and the right.
constexpr std::size_t fewest_faces = 3;

std::optional<FaceName> face_of(const Name& file) { return parse_face_name(file.with_extension("").leaf()); }

Name name_of_cube(const Name& file, const FaceName& face) {
    return file.parent() / (face.cube.empty() ? "cube" : face.cube);
}

std::string find_problem(const std::vector<std::string>& files) {
    std::array<const std::string*, 6> faces{};
    for (const std::string& file : files) {
        const std::size_t face = face_of(file).value().face;
        if (const std::string* other = std::exchange(faces[face], &file)) {
            return std::format("{} and {} are both the {} face", *other, file, cube_face_names[face]);
        }
    }
    constexpr std::array words{"right", "left", "top", "bottom", "front", "back"};
    std::string missing;
    for (std::size_t face = 0; face < 6; ++face) {
        if (faces[face] != nullptr) continue;
        missing += std::format("{}{} ({})", missing.empty() ? "" : ", ", cube_face_names[face], words[face]);
    }
    return missing.empty() ? "" : "a cube needs six faces with the same settings, and these are missing: " + missing;
}

}  // namespace

std::vector<PlannedItem> plan_cubes(std::span<const std::string> inputs, std::string_view extension) {
    std::vector<PlannedItem> items;
    const auto add = [&](std::string name, const Name& output, std::vector<std::string> files, std::string problem) {
        items.push_back({.name = std::move(name),
                         .inputs = std::move(files),
                         .outputs = {output.text() + std::string(extension)},
                         .problem = std::move(problem),
                         .is_complete = true});
    };
    const auto add_alone = [&](const std::string& file) { add(file, Name(file).with_extension(""), {file}, ""); };
    std::map<std::string, std::vector<std::string>> cubes;
    for (const std::string& input : inputs) {
        const Name file(input);
        if (const std::optional<FaceName> face = face_of(file)) {
            cubes[(file.parent() / ascii_lower(face->cube + '/')).text()].push_back(input);
        } else {
            add_alone(input);
        }
    }
    for (auto& [key, files] : cubes) {
        if (files.size() < fewest_faces) {
            std::ranges::for_each(files, add_alone);
            continue;
        }
        const Name name = name_of_cube(files.front(), face_of(files.front()).value());
        std::string problem = find_problem(files);
        add(name.text(), name, std::move(files), std::move(problem));
    }
    return items;
}

std::string cube_name(const Item& item) {
    const Name first = name_of(item.input().lexically_relative(item.input_folder()));
    return (item.inputs().size() == 1 ? first.with_extension("") : name_of_cube(first, face_of(first).value())).text();
}

std::vector<Texture> read_cube_faces(Item& item, Role role, Work& work) {
    std::vector<Texture> textures(6);
    bool is_relative = false;
    for (const std::filesystem::path& file : item.inputs()) {
        const FaceName name = face_of(name_of(file)).value();
        is_relative |= name.is_relative;
        const Texture& texture = textures[name.face] = read_texture(file, role, work);
        const auto [width, height] = texture.image.size();
        if (width != height) throw FileError(file, std::format("is {}×{}, but a cube's face is square", width, height));
        for (const std::string& note : texture.notes) item.note(std::format("{}: {}", name_of(file).leaf(), note));
    }
    if (!is_relative) return textures;

    std::vector<Image> faces;
    for (Texture& texture : textures) faces.push_back(std::move(texture.image));
    if (std::string note = make_edges_meet(faces, work); !note.empty()) item.note(std::move(note));
    for (std::size_t face = 0; face < 6; ++face) textures[face].image = std::move(faces[face]);
    return textures;
}

}  // namespace tw
