#include <format>

#include <tickwork/assets/text_file.hpp>
#include <tickwork/base/text.hpp>

#include "describe.hpp"

namespace tw {

Preview describe_text(const std::filesystem::path& file, std::uint64_t line, Work& work) {
    std::optional<TextPart> part = read_text_part(file, line, work);
    if (!part) return {};
    const std::uint64_t last = part->first_line + part->lines.size() - 1;
    Preview preview{.format = part->encoding + (part->line_ends.empty() ? "" : ", " + part->line_ends)};
    if (line > last) {
        preview.warnings.push_back(
            std::format("There is no line {}: the file has {}.", with_commas(line), counted(last, "line")));
    }
    preview.text = {.first_line = part->first_line,
                    .lines = std::move(part->lines),
                    .reaches_end = part->reaches_end,
                    .marked_line = line};
    return preview;
}

}  // namespace tw
