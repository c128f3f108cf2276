// Converts one FBX or OBJ file to GLB for tickwork. It reads only the files on its command line, and leaves textures
// as paths. A failure is one line on standard error, and exit status 1.

#include <cstdio>
#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>

#include "scene.hpp"

namespace tw {
namespace {

void convert(std::string_view format, const char* input, const char* output, std::span<char* const> library_files) {
    Work work;
    if (format == "fbx") {
        const std::vector<std::uint8_t> bytes = read_file(input, work);
        const fbx::File file(to_text(bytes), work);
        write_scene(read_fbx(file), output);
        return;
    }
    const auto read = [&](const char* file) { return std::string(to_text(read_file(file, work))); };
    std::vector<std::string> libraries;
    for (const char* const file : library_files) libraries.push_back(read(file));
    write_scene(read_obj(read(input), libraries, std::filesystem::path(input).stem().string()), output);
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
