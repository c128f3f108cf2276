#include <tickwork/tool/build_status.hpp>

#include <algorithm>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

using Files = std::vector<Name> ItemState::*;

auto file_at(const std::vector<ItemState>& items, Files files) {
    return [&items, files](std::pair<std::uint32_t, std::uint32_t> place) -> const Name& {
        return (items[place.first].*files)[place.second];
    };
}

StepStatus::Index index_of(const std::vector<ItemState>& items, Files files) {
    StepStatus::Index index;
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        for (std::uint32_t file = 0; file < (items[item].*files).size(); ++file) index.emplace_back(item, file);
    }
    if (!std::ranges::is_sorted(index, {}, file_at(items, files))) std::ranges::sort(index, {}, file_at(items, files));
    return index;
}

const ItemState* find_file(const std::vector<ItemState>& items, const StepStatus::Index& index, Files files,
                           const std::filesystem::path& folder, const std::filesystem::path& file) {
    const std::optional<Name> name = name_of(file).relative_to(name_of(folder));
    if (!name) return nullptr;
    const auto found = std::ranges::equal_range(index, *name, {}, file_at(items, files));
    return found.empty() ? nullptr : &items[found.front().first];
}

}  // namespace

const ItemState* StepStatus::item_named(const Name& name) const {
    const auto found = std::ranges::equal_range(items, name, {}, &ItemState::name);
    return found.empty() ? nullptr : &found.front();
}

const ItemState* StepStatus::reader_of(const std::filesystem::path& file) const {
    return find_file(items, by_input, &ItemState::inputs, input_folder, file);
}

const ItemState* StepStatus::maker_of(const std::filesystem::path& file) const {
    return find_file(items, by_output, &ItemState::outputs, request.output, file);
}

bool StepStatus::reads_in(const Name& folder) const {
    const auto input_at = file_at(items, &ItemState::inputs);
    const auto first = std::ranges::lower_bound(by_input, Name(folder.text() + '/'), {}, input_at);
    return first != by_input.end() && input_at(*first).is_within(folder);
}

void StepStatus::index() {
    first_failed = std::ranges::find(items, Freshness::failed, &ItemState::freshness) - items.begin();
    by_input = index_of(items, &ItemState::inputs);
    by_output = index_of(items, &ItemState::outputs);
    for (const ItemState& item : items) ++counts[static_cast<std::size_t>(item.freshness)];
}

}  // namespace tw
