#pragma once

// How the editor words what became of a file.

#include <string>
#include <string_view>

#include <tickwork/tool/batch.hpp>

namespace tw::ui {

/// The cause of a failure, or else sentences: the tool's notes, its details, and why the item was built.
/// Details are worded by their names, as docs/writing-tools.md lists them.
[[nodiscard]] std::string notes_of(const ItemResult& item);

/// A value with the units that its name ends in: 4200 "disk bytes" are "4.2 kB".
[[nodiscard]] std::string value_text(std::string_view name, const Value& value);

/// Whether a tool that only checks files has run to its end, and found nothing wrong.
[[nodiscard]] bool is_clean_check(const Batch& batch);

}  // namespace tw::ui
