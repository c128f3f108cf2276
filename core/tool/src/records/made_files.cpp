#include <tickwork/tool/made_files.hpp>

#include <algorithm>

#include "records/output_folder.hpp"

namespace tw {

MadeFiles::MadeFiles(std::span<const std::shared_ptr<OutputFolder>> live) {
    for (const auto& folder : live) recorded_[folder->name()] = {folder, true};
}

MadeFiles::Recorded* MadeFiles::nearest(const Name& folder) {
    if (const auto known = nearest_.find(folder); known != nearest_.end()) return known->second;
    if (!recorded_.contains(folder) && has_records(folder)) {
        recorded_[folder] = {std::make_shared<OutputFolder>(folder, nullptr)};
    }
    if (const auto own = recorded_.find(folder); own != recorded_.end()) return nearest_[folder] = &own->second;
    return nearest_[folder] = folder.has_parent() ? nearest(folder.parent()) : nullptr;
}

OutputFolder* MadeFiles::above(const Name& name, Work& work) {
    const std::scoped_lock lock(mutex_);
    Recorded* const found = name.has_parent() ? nearest(name.parent()) : nullptr;
    if (found == nullptr) return nullptr;
    if (!found->is_loaded) found->folder->records().load_copy(work);
    found->is_loaded = true;
    return found->folder.get();
}

Name MadeFiles::output_folder_of(const Name& folder) {
    const std::scoped_lock lock(mutex_);
    const Recorded* const found = nearest(folder);
    return found != nullptr ? found->folder->name() : Name();
}

bool MadeFiles::is_made(const Name& file, Work& work) {
    for (OutputFolder* folder = above(file, work); folder != nullptr; folder = above(folder->name(), work)) {
        if (folder->records().has_output_now(file.relative_to(folder->name()).value_or(Name()))) return true;
    }
    return false;
}

std::optional<MadeFiles::Origin> MadeFiles::origin_of(const Name& file, Work& work) {
    for (OutputFolder* folder = above(file, work); folder != nullptr; folder = above(folder->name(), work)) {
        std::optional<Record> record = folder->records().find_now(file.relative_to(folder->name()).value_or(Name()));
        if (!record) continue;
        const auto output = std::ranges::find(record->outputs, record->key, &OutputRecord::name);
        if (output == record->outputs.end()) continue;
        return Origin{std::move(record->details), output->content};
    }
    return std::nullopt;
}

}  // namespace tw
