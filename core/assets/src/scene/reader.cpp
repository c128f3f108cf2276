#include "scene/reader.hpp"

#include <algorithm>
#include <cstring>

#include <tickwork/base/text.hpp>

namespace tw::scene {

void Reader::reserve(std::uint64_t bytes) {
    constexpr std::uint64_t most = 2'000'000'000;
    work.check();
    memory += bytes;
    if (memory <= most) return;
    throw UndrawableModel(document.file, "is too large to draw: decoded, its data takes over " + size_text(most));
}

void Reader::refuse_size() const {
    throw UndrawableModel(document.file, std::format("is too large to draw: it shows over {} triangles or vertices",
                                                     with_commas(max_scene_size)));
}

const Json& Reader::plain_accessor(std::size_t index) const {
    const Json& accessor = document.get("accessors", index);
    if (gltf::is_plain(document, accessor)) return accessor;
    throw UndrawableModel(document.file, "has data that needs an extension to be read, which is not drawn");
}

Values Reader::values(std::size_t index, std::size_t least, std::size_t most, std::string_view what) {
    const Json& accessor = plain_accessor(index);
    const gltf::ElementType type = gltf::element_type(accessor);
    const std::size_t width = type.rows * type.columns;
    const bool is_float = type.component == gltf::Component::float32;
    if (width < least || width > most || (type.columns > 1 && !is_float)) {
        throw Malformed(std::format("has {} of the wrong type, in accessors[{}]", what, index));
    }
    if (const auto known = accessors.find(index); known != accessors.end()) return known->second;

    const std::size_t count = gltf::number(accessor, "count");
    reserve(count * width * sizeof(float));
    const gltf::Elements elements = gltf::unpack(document, accessor);
    std::vector<float>& decoded = content.values.emplace_back(count * width);
    if (is_float) {
        std::memcpy(decoded.data(), elements.bytes.data(), elements.bytes.size());
    } else {
        for (std::size_t element = 0; element < count; ++element) {
            if (element % 65536 == 0) work.check();
            for (std::size_t row = 0; row < width; ++row) decoded[element * width + row] = elements.value(element, row);
        }
    }
    return accessors[index] = {decoded, width};
}

void Reader::warn(std::string sentence) {
    constexpr std::size_t most = 20;
    if (scene.warnings.size() < most && std::ranges::count(scene.warnings, sentence) == 0) {
        scene.warnings.push_back(std::move(sentence));
    }
}

}  // namespace tw::scene
