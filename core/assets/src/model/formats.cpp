#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <tickwork/assets/model.hpp>
#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// In the order of `ModelFormat`.
constexpr std::array<std::string_view, 4> extensions{".gltf", ".glb", ".fbx", ".obj"};

}  // namespace

std::string_view format_name(ModelFormat format) {
    constexpr std::array<std::string_view, 4> names{"glTF", "GLB", "FBX", "OBJ"};
    return names[static_cast<std::size_t>(format)];
}

std::span<const std::string_view> model_extensions() { return extensions; }

std::optional<ModelFormat> model_format_by_name(const std::filesystem::path& file) {
    const auto* const found = std::ranges::find(extensions, ascii_lower(file.extension().string()));
    if (found == extensions.end()) return std::nullopt;
    return static_cast<ModelFormat>(found - extensions.begin());
}

ModelFormat read_model_format(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) throw FileError(file, error.message());
    if (size == 0) throw FileError(file, "is empty");
    std::string start(std::min<std::uintmax_t>(size, 256), '\0');
    std::ifstream stream(file, std::ios::binary);
    if (!stream.read(start.data(), std::ssize(start))) throw FileError(file, std::generic_category().message(errno));

    refuse_lfs_pointer(file, start);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        throw FileError(file, "is UTF-16 text: save it as UTF-8");
    }
    start.erase(0, start.find_first_not_of("\xEF\xBB\xBF \t\r\n"));
    if (start.starts_with("glTF")) return ModelFormat::glb;
    if (start.starts_with("Kaydara FBX") || start.starts_with("; FBX")) return ModelFormat::fbx;
    if (start.starts_with('{')) return ModelFormat::gltf;
    const std::optional<ModelFormat> named = model_format_by_name(file);
    const bool is_text = start.find('\0') == std::string::npos;
    if (is_text && (named == ModelFormat::obj || named == ModelFormat::fbx)) return *named;
    throw FileError(file, "is not a glTF, GLB, FBX or OBJ model");
}

}  // namespace tw
