#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// Every function here throws `FileError` for a model that is damaged, cut short or of another kind.

namespace tw {

enum class ModelFormat { gltf, glb, fbx, obj };

/// "glTF", "GLB", "FBX" or "OBJ".
[[nodiscard]] std::string_view format_name(ModelFormat format);

/// The extensions of the formats that are read, in lower case and with the dot.
[[nodiscard]] std::span<const std::string_view> model_extensions();

/// The format that the file's extension, in any letter case, stands for.
[[nodiscard]] std::optional<ModelFormat> model_format_by_name(const std::filesystem::path& file);

/// The format that the file's first bytes show. OBJ has no signature, so it goes by its name.
[[nodiscard]] ModelFormat read_model_format(const std::filesystem::path& file);

/// Where the files that a model names may be read from.
struct FileSearch {
    /// Nothing outside these is opened, by a path or through a link.
    std::vector<std::filesystem::path> folders;
    /// If set, is told of each path before it is tried, since the result depends on that file or on its absence.
    std::function<void(const std::filesystem::path&)> before_trying;
};

/// A file that a model names.
struct ModelReference {
    enum class Kind { buffer, texture, material_library };
    enum class State {
        found,      ///< Where the model says.
        elsewhere,  ///< Not there, but near the model or in another letter case.
        missing,
        outside,  ///< It exists, outside the folders of the `FileSearch`.
        url,
    };

    Kind kind = Kind::texture;
    State state = State::missing;
    std::string written;         ///< The path as the model has it, less any percent-encoding.
    bool absolute = false;       ///< Whether `written` starts at a root or a drive, of any operating system.
    std::filesystem::path file;  ///< What was read, or empty.

    /// For people: `the texture "wood.png" is missing`.
    [[nodiscard]] std::string describe() const;
};

namespace gltf {
struct Document;
}

/// A glTF document with its data, whose offsets, counts and indices have been checked. Move-only.
/// A file that it names and that can't be had is no error yet: see `references()`.
class Model {
public:
    explicit Model(std::unique_ptr<gltf::Document> document);
    Model(Model&&) noexcept;
    Model& operator=(Model&&) noexcept;
    ~Model();

    [[nodiscard]] std::span<const ModelReference> references() const;
    /// For this library's own functions.
    [[nodiscard]] gltf::Document& document() { return *document_; }
    [[nodiscard]] const gltf::Document& document() const { return *document_; }

private:
    std::unique_ptr<gltf::Document> document_;
};

/// Reads glTF 2 or GLB, with the buffers and textures that it names. It decodes what meshoptimizer compressed.
[[nodiscard]] Model read_gltf(const std::filesystem::path& file, const FileSearch& search, Work& work);

/// How many bytes a file's compressed data decodes to, from its JSON alone. Zero for a file that would be refused.
[[nodiscard]] std::uint64_t decoded_model_size(const std::filesystem::path& file, Work& work);

/// An FBX or OBJ file, which another program must convert to GLB.
struct ForeignModel {
    std::filesystem::path file;
    ModelFormat format = ModelFormat::fbx;
    std::vector<ModelReference> material_libraries;
};

/// Finds the material libraries that an OBJ file names. FBX has none.
[[nodiscard]] ForeignModel find_foreign_model(const std::filesystem::path& file, ModelFormat format,
                                              const FileSearch& search, Work& work);

/// Reads the GLB that `source` was converted to, with the textures that it names, as if it were `source`.
[[nodiscard]] Model read_converted(const ForeignModel& source, const std::filesystem::path& glb,
                                   const FileSearch& search, Work& work);

struct ModelFacts {
    ModelFormat format = ModelFormat::gltf;
    /// Vertices and triangles count each mesh once, however many nodes show it.
    std::uint64_t vertices = 0;
    std::uint64_t triangles = 0;
    std::size_t nodes = 0;
    std::size_t meshes = 0;
    std::size_t textures = 0;
    std::size_t skins = 0;
    std::size_t morph_targets = 0;
    /// Their names. One with none is "Material 2" or "Animation 2".
    std::vector<std::string> materials;
    std::vector<std::string> animations;
    std::vector<std::string> extensions;
    std::uint64_t geometry_bytes = 0;  ///< Of vertices and indices, as a GPU holds them.
    std::vector<ModelReference> references;
};

[[nodiscard]] ModelFacts model_facts(const Model& model);

/// An image file that a model holds or names.
struct ModelTexture {
    std::string name;  ///< For people: its path, its name, or "image 2".
    Bytes bytes;       ///< They last as long as the model.
    bool embedded = false;
    bool needs_extension = false;  ///< Only an extension shows it, so it may be of any format, such as KTX2.
    bool is_fallback = false;      ///< A viewer that knows the extensions loads another in its place.
};

/// The images that textures show, and that could be had.
[[nodiscard]] std::vector<ModelTexture> model_textures(const Model& model);

}  // namespace tw
