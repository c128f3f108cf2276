#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "records/records.hpp"
#include "records/staging.hpp"

namespace tw {

/// The folder in each output folder, and beside a recipe, that holds what Tickwork remembers.
inline constexpr const char* own_folder_name = ".tickwork";
/// How the name of a survey's memo in that folder starts.
inline constexpr std::string_view memo_prefix = "survey-";

/// Whether a name stays inside OUT and out of its records.
[[nodiscard]] bool is_output_name(const Name& name);

/// Whether any run has used this real folder as its OUT.
[[nodiscard]] bool has_records(const Name& folder);

/// An output folder and its records, while a build has it to itself. Every member blocks, and workers may call them
/// side by side.
class OutputFolder {
public:
    /// `lock` is kept for as long as this lives. Without one, another run may be writing in it.
    OutputFolder(Name real, std::shared_ptr<const void> lock);

    [[nodiscard]] const Name& name() const { return name_; }
    [[nodiscard]] const Folder& files() const { return files_; }
    [[nodiscard]] Records& records() { return records_; }
    /// Without a lock it reads a copy, and takes records that can't be read for none.
    void load_records(Work& work);

    /// Makes it ready for outputs and records, and clears what killed runs left. Only the first call does anything.
    Staging& open_for_writing();

    [[nodiscard]] bool is_unedited(const OutputRecord& output, Work& work) const;
    /// Removes an output, and the folders that this leaves empty.
    void remove(const Name& output);
    [[nodiscard]] const std::vector<Name>& removed() const { return removed_; }
    /// Removes the records, for a folder that no longer has any.
    void forget();

private:
    std::shared_ptr<const void> lock_;
    Name name_;
    Folder files_;
    Records records_;
    std::mutex mutex_;
    std::optional<Staging> staging_;
    std::vector<Name> removed_;
    bool has_copy_ = false;
};

}  // namespace tw
