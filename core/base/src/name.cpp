#include <tickwork/base/name.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <ranges>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// As `Name::has_parent`, without looking for where the leaf starts.
bool has_leaf(std::string_view text) { return !text.empty() && text.back() != '/'; }

}  // namespace

std::string_view Name::leaf() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }

Name Name::parent() const {
    const std::size_t slash = text_.rfind('/');
    return slash == std::string::npos ? Name() : Name(text_.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string_view Name::extension() const {
    std::size_t end = text_.size();
    while (end > 0 && text_[end - 1] != '.' && text_[end - 1] != '/') --end;
    const bool has_one = end > 1 && text_[end - 1] == '.' && text_[end - 2] != '/';
    return has_one ? std::string_view(text_).substr(end - 1) : std::string_view();
}

Name Name::with_extension(std::string_view extension) const {
    const std::size_t stem = text_.size() - this->extension().size();
    std::string text;
    text.reserve(stem + extension.size());
    text.append(text_, 0, stem).append(extension);
    return text;
}

std::vector<std::string_view> Name::parts() const {
    std::vector<std::string_view> parts;
    for (const auto part : std::views::split(text_, '/')) {
        if (!part.empty()) parts.emplace_back(part.begin(), part.end());
    }
    return parts;
}

bool Name::is_within(const Name& folder) const {
    const std::size_t size = folder.text_.size();
    return text_.starts_with(folder.text_) && (!has_leaf(folder.text_) || text_.size() == size || text_[size] == '/');
}

std::optional<Name> Name::relative_to(const Name& folder) const {
    if (!is_within(folder)) return std::nullopt;
    return text_.substr(std::min(text_.size(), folder.text_.size() + (has_leaf(folder.text_) ? 1 : 0)));
}

Name Name::joined(std::string_view below) const {
    std::string text;
    text.reserve(text_.size() + 1 + below.size());
    text += text_;
    if (has_leaf(text_) && !below.empty()) text += '/';
    text += below;
    return text;
}

std::string fold_case(std::string_view name) {
    if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return ascii_lower(name);
    // Unicode's full folding would make "ß" the same as "ss", which Windows keeps apart.
    const auto fold = [](utf8proc_int32_t letter, void*) { return utf8proc_tolower(utf8proc_toupper(letter)); };
    utf8proc_uint8_t* folded = nullptr;
    const auto size =
        utf8proc_map_custom(to_bytes(name).data(), std::ssize(name), &folded, UTF8PROC_COMPOSE, fold, nullptr);
    const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
    return size < 0 ? ascii_lower(name) : std::string(to_text(Bytes(folded, size)));
}

std::u32string characters_of(std::string_view text) {
    constexpr char32_t beyond_unicode = 0x110000;
    std::u32string characters;
    for (Bytes rest = to_bytes(text); !rest.empty();) {
        utf8proc_int32_t character = 0;
        const auto size = utf8proc_iterate(rest.data(), std::ssize(rest), &character);
        characters += size < 0 ? beyond_unicode + rest.front() : static_cast<char32_t>(character);
        rest = rest.subspan(size < 0 ? 1 : size);
    }
    return characters;
}

}  // namespace tw
