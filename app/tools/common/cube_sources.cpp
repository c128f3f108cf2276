#include "cube_sources.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include <tickwork/assets/cube.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>

#include "image_options.hpp"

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

std::vector<Texture> read_face_files(Item& item, Role role, Work& work) {
    std::vector<Texture> textures(6);
    for (const std::filesystem::path& file : item.inputs()) {
        const Texture& texture = textures[face_of(name_of(file)).value().face] = read_texture(file, role, work);
        const auto [width, height] = texture.image.size();
        if (width != height) throw FileError(file, std::format("is {}×{}, but a cube's face is square", width, height));
        for (const std::string& note : notes_on_reading(texture))
            item.note(std::format("{}: {}", name_of(file).leaf(), note));
    }
    report_role(item, textures.front());
    return textures;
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
    return name_of_cube(first, face_of(first).value()).text();
}

void check_lone_cube_source(ImageSize size, const std::filesystem::path& file) {
    if (is_panorama(size) || is_sheet_of_faces(size)) return;
    if (const std::optional<FaceName> name = face_of(name_of(file)); name && size.width == size.height) {
        throw FileError(file, std::format("is a cube's {} face, and the other five must be cooked with it",
                                          cube_face_names[name->face]));
    }
    throw FileError(file, std::format("is {}×{}, but a cube is made from a panorama of 2:1, a cross of 4:3 or 3:4, a "
                                      "strip of 6:1 or 1:6, or six files with names such as sky_px and sky_nx",
                                      size.width, size.height));
}

std::vector<Texture> read_cube(Item& item, Role role, Premultiplied premultiplied, Work& work) {
    std::vector<Texture> textures;
    std::vector<Image> faces;
    if (item.inputs().size() == 1) {
        Texture whole = read_item_texture(item, role, work, premultiplied);
        check_lone_cube_source(whole.image.size(), item.input());
        if (!is_sheet_of_faces(whole.image.size())) {
            textures.push_back(std::move(whole));
            return textures;
        }
        faces = cut_out_faces(whole.image, item.input(), work);
        while (textures.size() < 6) {
            textures.push_back({.info = whole.info,
                                .role = role,
                                .may_be_height = whole.may_be_height,
                                .has_normal_y = whole.has_normal_y,
                                .alpha_is_opacity = whole.alpha_is_opacity,
                                .is_premultiplied = whole.is_premultiplied});
        }
    } else {
        textures = read_face_files(item, role, work);
        for (Texture& texture : textures) faces.push_back(std::move(texture.image));
        const auto is_relative = [](const auto& file) { return face_of(name_of(file)).value().is_relative; };
        std::string note = std::ranges::any_of(item.inputs(), is_relative) ? make_edges_meet(faces, work) : "";
        if (!note.empty()) item.note(std::move(note));
    }
    if (!do_edges_meet(faces)) item.note("Its edges don't meet, so its faces may be in another order or turned.");
    for (std::size_t face = 0; face < 6; ++face) textures[face].image = std::move(faces[face]);
    return textures;
}

}  // namespace tw
