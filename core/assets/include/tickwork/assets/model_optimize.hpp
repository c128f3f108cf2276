#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/model.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// A model is rewritten in place.
// No object changes its index unless a function says so, and what they don't know, they keep.
// Call them in the order given here. Each throws `FileError` if a buffer of the model's could not be had.

namespace tw {

/// Makes every texture part of the model: as it is if glTF allows its format, and otherwise as PNG.
/// One that can't be had is a `FileError`, or with `allow_missing` is taken off its materials.
/// Returns a sentence for each thing done that the user should know of.
std::vector<std::string> embed_textures(Model& model, bool allow_missing, Work& work);

struct TextureSettings {
    /// The longest side that a texture may have. It is at least 4.
    std::optional<int> max_size;
    /// Cooks each texture as UASTC with mips, for KHR_texture_basisu.
    bool as_ktx2 = false;
};

/// Shrinks and cooks the textures, each as the material slots that show it need. One that is shown in two ways may
/// become two. Returns a sentence for each new size, and for each texture that had to be kept as it is.
std::vector<std::string> convert_textures(Model& model, const TextureSettings& settings, Work& work);

/// About the most bytes that this takes beside the model.
[[nodiscard]] std::uint64_t memory_to_convert_textures(const Model& model, Work& work);

/// Keeps an image file, whose extension has its dot, and returns the URI by which the model is to name it.
using TextureStore = std::function<std::string(Bytes file, std::string_view extension)>;
/// Gives the store each image that a material shows, in place of embedding it.
void move_textures_out(Model& model, const TextureStore& store);

struct MeshSettings {
    /// The share of triangles to keep.
    std::optional<double> simplify;
    /// How far simplifying may move a surface, as a share of its mesh's largest side. It wins over `simplify`.
    double max_error = 0.01;
    /// `compress_model` comes next, so the order of triangles is chosen for size too.
    bool for_compression = false;
};

struct MeshReport {
    /// In a 16-entry first-in-first-out vertex cache, over the primitives that were rewritten.
    std::uint64_t cache_misses_before = 0;
    std::uint64_t cache_misses_after = 0;
    /// The largest error that simplifying made, in the units of `max_error`.
    double error = 0;
    /// A sentence for each reason why data passed through as it was.
    std::vector<std::string> notes;
};

/// Merges equal vertices, simplifies if asked, and orders triangles for the vertex cache and vertices for fetch.
/// Triangles whose material is blended keep their order, which decides how they look.
MeshReport optimize_meshes(Model& model, const MeshSettings& settings, Work& work);

/// Rounds vertices and animation keys, and compresses them for EXT_meshopt_compression. Accessors, buffer views and
/// the parts of animations are renumbered, unless something unknown may name them. What is compressed already stays.
void compress_model(Model& model, Work& work);

/// Whether any of its data is compressed with meshoptimizer's codecs.
[[nodiscard]] bool is_compressed(const Model& model);

/// Writes the model with all its data in one chunk. It uses the model up.
void write_glb(Model model, Sink& sink, Work& work);

}  // namespace tw
