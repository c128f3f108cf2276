// Converts one FBX or OBJ file to GLB for tickwork. It reads only the files on its command line, and leaves textures
// as paths. A failure is one line on standard error, and exit status 1.

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>

#include "materials.hpp"
#include "skins.hpp"
#include "vertices.hpp"

namespace tw {
namespace {

/// All that Assimp can open: the model, and under any other name, its material libraries.
class GivenFiles final : public Assimp::IOSystem {
public:
    GivenFiles(std::string name, std::string model, std::string materials)
        : name_(std::move(name)), model_(std::move(model)), materials_(std::move(materials)) {}

    bool Exists(const char* /*file*/) const override { return true; }
    [[nodiscard]] char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* file, const char* /*mode*/) override {
        const Bytes bytes = to_bytes(file == name_ ? model_ : materials_);
        return new Assimp::MemoryIOStream(bytes.data(), bytes.size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    std::string name_;
    std::string model_;
    std::string materials_;
};

std::string read(const char* file, bool as_lines) {
    Work work;
    std::string content(to_text(read_file(file, work)));
    if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
    if (as_lines) content += '\n';
    return content;
}

void write_glb(const aiScene& scene, const char* file) {
    Assimp::Exporter exporter;
    const aiExportDataBlob* const glb = exporter.ExportToBlob(&scene, "glb2");
    if (glb == nullptr) throw std::runtime_error(exporter.GetErrorString());
    std::ofstream out(file, std::ios::binary);
    out.write(static_cast<const char*>(glb->data), static_cast<std::streamsize>(glb->size));
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "can't write a temporary file");
}

void convert(const std::string& format, const char* input, const char* output, std::span<char* const> libraries) {
    const bool is_obj = format == "obj";
    // Assimp refuses a file of under 8 bytes.
    std::string materials = "# Materials\n";
    for (const char* const library : libraries) materials += read(library, true);
    // The root node is named after this.
    const std::string name = std::filesystem::path(input).stem().string() + "." + format;

    Assimp::Importer importer;
    importer.SetIOHandler(new GivenFiles(name, read(input, is_obj), std::move(materials)));
    // GlobalScale turns the file's unit into glTF's metres.
    constexpr unsigned steps = aiProcess_Triangulate | aiProcess_JoinIdenticalVertices | aiProcess_SortByPType |
                               aiProcess_LimitBoneWeights | aiProcess_GlobalScale;
    if (importer.ReadFile(name, steps) == nullptr) throw std::runtime_error(importer.GetErrorString());
    const std::unique_ptr<aiScene> scene(importer.GetOrphanedScene());
    if (!scene->HasMeshes() && !scene->HasAnimations()) throw std::runtime_error("it holds no mesh and no animation");
    prepare_materials(*scene, is_obj);
    prepare_skins(*scene);
    prepare_vertices(*scene, is_obj);
    write_glb(*scene, output);
}

}  // namespace
}  // namespace tw

int main(int argc, char** argv) {
    const std::span arguments(argv, argc);
    if (arguments.size() < 4) {
        std::fputs("Usage: tickwork-import fbx|obj IN OUT.glb [MTL...]\n", stderr);
        return 2;
    }
    try {
        tw::convert(arguments[1], arguments[2], arguments[3], arguments.subspan(4));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
