#include "model/compress.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <tickwork/assets/model_optimize.hpp>

namespace tw {
namespace {

using namespace gltf;

/// Makes 1.0 print as 1. The user's extras stay as they are.
void shorten_whole_numbers(Json& value) {
    if (value.is_number_float()) {
        const auto real = value.get<double>();
        if (std::abs(real) < 1e9 && real == std::floor(real)) value = static_cast<std::int64_t>(real);
    } else if (value.is_array()) {
        for (Json& element : value) shorten_whole_numbers(element);
    } else if (value.is_object()) {
        for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
            if (key != "extras" && key != "extensions") shorten_whole_numbers(member);
        }
    }
}

/// Bounds are floats, so they need only the digits that tell floats apart.
void shorten_bounds(Json& accessor) {
    for (const char* const key : {"min", "max"}) {
        for (Json& bound : elements_of(accessor, key)) {
            if (!bound.is_number_float() || !(std::abs(bound.get<double>()) < 1e4)) continue;
            std::array<char, 32> digits{};
            const char* const end = std::to_chars(digits.begin(), digits.end(), bound.get<float>()).ptr;
            double shorter = 0;
            std::from_chars(digits.data(), end, shorter);
            if (static_cast<float>(shorter) == bound.get<float>()) bound = shorter;
        }
    }
}

/// Gives each compressed view its decoded data instead.
void expand_views(Document& document) {
    for (const auto& [index, decoded] : std::map(document.decoded_views)) {
        const Json old = document.get("bufferViews", index);
        Json& view = document.set_view(index, decoded);
        for (const char* const key : {"byteStride", "target"}) {
            if (old.contains(key)) view[key] = old.at(key);
        }
    }
}

void drop_fallback_data(Document& document) {
    for (const auto& [index, decoded] : document.decoded_views) {
        document.json["bufferViews"][index]["buffer"] = document.buffers.size();
        document.buffers.emplace_back();
    }
}

}  // namespace

bool is_compressed(const Model& model) { return gltf::is_compressed(model.document()); }

void compress_model(Model& model, Work& work) {
    Document& document = model.document();
    document.require_buffers();
    blaming(document.file, [&] {
        if (!is_compressed_and_rounded(document)) {
            expand_views(document);
        } else if (!document.has_new_meshes) {
            return drop_fallback_data(document);
        }
        Packer packer(document, work);
        const RestPose pose = find_rest_pose(document, packer, work);
        round_meshes(document, pose, packer, work);
        work.progress(0.4);
        if (!is_compressed(document)) round_animations(document, pose, packer, work);
        work.progress(0.7);
        packer.finish();
        if (packer.may_renumber()) std::ranges::for_each(elements_of(document.json, "animations"), merge_samplers);
        drop_fallback_data(document);
        std::ranges::for_each(elements_of(document.json, "accessors"), shorten_bounds);
        for (const char* const key : {"accessors", "materials", "meshes", "nodes"}) {
            if (document.json.contains(key)) shorten_whole_numbers(document.json[key]);
        }
    });
}

}  // namespace tw
