#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "records/output_folder.hpp"

namespace tw {

/// The folders that an item's programs write in. Every member blocks.
/// A program that has moved its input may hold the only copy there, so what it wrote then outlives this.
class ItemScratch {
public:
    /// `watched_input` is a full name, or empty. `mirror_folder` is where the item's outputs go.
    ItemScratch(std::shared_ptr<Staging> staging, Name watched_input, std::filesystem::path mirror_folder);
    ItemScratch(const ItemScratch&) = delete;
    ItemScratch& operator=(const ItemScratch&) = delete;
    ~ItemScratch();

    const std::filesystem::path& add_folder();
    /// The files that a path stands for, each with its name from its scratch folder. Links come first.
    [[nodiscard]] std::vector<std::pair<std::filesystem::path, Name>> files_in(const std::filesystem::path& path) const;
    [[nodiscard]] bool has_lost_its_input() const;
    /// Moves every file to the output folder, as nobody's output, and gives where each is now.
    std::vector<std::filesystem::path> rescue();

    bool is_finished = false;  ///< The program ended well, so its files may have their own names.

private:
    std::shared_ptr<Staging> staging_;
    Name watched_input_;
    std::filesystem::path mirror_folder_;
    std::vector<ScratchFolder> folders_;
};

}  // namespace tw
