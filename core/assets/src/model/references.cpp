#include "model/references.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <set>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace fs = std::filesystem;

namespace tw {
namespace {

using State = ModelReference::State;

/// The names after each "mtllib". One line may hold several, and a name may hold spaces.
std::vector<std::string> material_library_names(std::string_view obj, Work& work) {
    constexpr std::string_view keyword = "mtllib";
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    if (obj.starts_with("\xEF\xBB\xBF")) obj.remove_prefix(3);
    for (std::size_t at = obj.find(keyword); at != std::string_view::npos; at = obj.find(keyword, at + 1)) {
        work.check();
        const std::size_t before = obj.substr(0, at).find_last_not_of(" \t");
        if (before != std::string_view::npos && obj[before] != '\n' && obj[before] != '\r') continue;
        std::string_view line = obj.substr(at + keyword.size());
        line = line.substr(0, line.find_first_of("\r\n"));
        const std::string lower = ascii_lower(line);
        for (std::size_t start = 0, end = 0; start < line.size(); start = end) {
            end = std::min(lower.find(".mtl ", start), line.size()) + 4;
            const std::string_view name = gltf::trim(line.substr(start, end - start));
            if (!name.empty() && seen.insert(name).second) names.emplace_back(name);
        }
    }
    return names;
}

}  // namespace

std::string ModelReference::describe() const {
    constexpr std::array<std::string_view, 3> kinds{"buffer", "texture", "material library"};
    const std::string subject = std::format("the {} \"{}\"", kinds[static_cast<std::size_t>(kind)], written);
    switch (state) {
        case State::found:
            break;
        case State::elsewhere:
            return std::format("{} was found elsewhere, as {}", subject, file.filename().string());
        case State::missing:
            return subject + " is missing";
        case State::outside:
            return subject + " is outside the input folder";
        case State::url:
            return subject + " is a URL, and is never fetched";
    }
    return subject + " was found";
}

ForeignModel find_foreign_model(const fs::path& file, ModelFormat format, const FileSearch& search, Work& work) {
    ForeignModel model{.file = file, .format = format};
    if (format != ModelFormat::obj) return model;

    constexpr auto kind = ModelReference::Kind::material_library;
    const gltf::Resolver resolver(file, format, search);
    for (const std::string& name : material_library_names(to_text(read_file(file, work)), work)) {
        work.check();
        ModelReference& library = model.material_libraries.emplace_back(resolver.resolve_path(kind, name));
        if (library.state != State::missing) continue;
        // People rename the two files together, and leave the old name inside.
        library.file = resolver.resolve_path(kind, file.stem().string() + ".mtl").file;
        if (!library.file.empty()) library.state = State::elsewhere;
    }
    return model;
}

namespace gltf {

std::string_view trim(std::string_view text) {
    constexpr std::string_view around = " \t\r\"";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(around)));
    return text.substr(0, text.find_last_not_of(around) + 1);
}

std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t index = 0; index < uri.size(); ++index) {
        std::uint8_t byte = 0;
        const char* const digits = &uri[index] + 1;
        const bool is_escape = uri[index] == '%' && index + 2 < uri.size() &&
                               std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
        text += is_escape ? static_cast<char>(byte) : uri[index];
        if (is_escape) index += 2;
    }
    return text;
}

Resolver::Resolver(const fs::path& model, ModelFormat format, const FileSearch& search)
    : model_(fs::absolute(model)), format_(format), search_(search), bases_{model_.parent_path()} {
    for (const fs::path& folder : search.folders) {
        std::error_code error;
        fs::path real = fs::canonical(folder, error);
        if (!error) allowed_.push_back(std::move(real));
    }
}

void Resolver::add_base(const fs::path& folder) {
    if (std::ranges::find(bases_, folder) == bases_.end()) bases_.insert(bases_.end() - 1, folder);
}

ModelReference Resolver::resolve_uri(ModelReference::Kind kind, std::string_view uri) const {
    const std::string decoded = percent_decoded(uri);
    ModelReference reference = resolve_path(kind, decoded);
    if (reference.state != State::missing || decoded == uri) return reference;
    ModelReference literal = resolve_path(kind, uri);
    return literal.state == State::missing ? reference : literal;
}

ModelReference Resolver::resolve_path(ModelReference::Kind kind, std::string_view written) const {
    ModelReference reference{.kind = kind, .written = std::string(trim(written))};
    std::string text = reference.written;
    std::ranges::replace(text, '\\', '/');
    if (ascii_lower(text).starts_with("file://")) text.erase(0, 7);
    const bool has_drive = text.find(":/") == 1;
    if (!has_drive && text.find("://") != std::string::npos) {
        reference.state = State::url;
        return reference;
    }
    reference.absolute = has_drive || text.starts_with('/');
    const fs::path path = fs::path(text).lexically_normal();

    for (const fs::path& base : bases_) {
        const fs::path file = (base / path).lexically_normal();
        if (try_file(file)) {
            reference.state = State::found;
            reference.file = file;
            return reference;
        }
        std::error_code error;
        if (fs::is_regular_file(file, error)) reference.state = State::outside;
    }
    // A relative path to a real file means that file. An absolute one only says where the artist kept it.
    if (reference.state == State::outside && !reference.absolute) return reference;

    for (const fs::path& guess : guesses(path, reference.absolute)) {
        for (const fs::path& base : bases_) {
            reference.file = find_in_any_case(base, guess);
            if (reference.file.empty()) continue;
            reference.state = State::elsewhere;
            return reference;
        }
    }
    return reference;
}

bool Resolver::is_allowed(const fs::path& path) const {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    return !error && std::ranges::any_of(allowed_, [&](const fs::path& folder) {
        return std::ranges::mismatch(folder, real).in1 == folder.end();
    });
}

bool Resolver::try_file(const fs::path& file) const {
    if (!is_allowed(file)) return false;
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) return false;
    if (search_.before_trying) search_.before_trying(file);
    return fs::is_regular_file(file, error);
}

/// Paths saved on Windows and macOS needn't match in letter case. Two files that both match are no match.
fs::path Resolver::find_in_any_case(fs::path folder, const fs::path& relative) const {
    if (fs::path exact = (folder / relative).lexically_normal(); try_file(exact)) return exact;
    for (const fs::path& part : relative) {
        std::error_code error;
        if (fs::exists(folder / part, error)) {
            folder /= part;
            continue;
        }
        if (!is_allowed(folder)) return {};
        const std::string wanted = ascii_lower(part.string());
        std::vector<fs::path> matches;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
            if (ascii_lower(entry->path().filename().string()) == wanted) matches.push_back(entry->path());
        }
        if (matches.size() != 1) return {};
        folder = matches.front();
    }
    folder = folder.lexically_normal();
    return try_file(folder) ? folder : fs::path();
}

/// A relative path in glTF is meant exactly. Other paths are left over from where the model was made.
std::vector<fs::path> Resolver::guesses(const fs::path& path, bool absolute) const {
    std::vector<fs::path> paths;
    if (!absolute) paths.push_back(path);
    if (!absolute && (format_ == ModelFormat::gltf || format_ == ModelFormat::glb)) return paths;

    const fs::path name = path.filename();
    const fs::path folder = path.parent_path().filename();
    if (!folder.empty() && folder != "..") paths.push_back(folder / name);
    paths.push_back(name);
    paths.push_back("textures" / name);
    if (format_ == ModelFormat::fbx) paths.push_back(model_.stem().concat(".fbm") / name);
    return paths;
}

}  // namespace gltf
}  // namespace tw
