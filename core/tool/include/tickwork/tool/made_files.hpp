#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

class OutputFolder;

/// Tells the files that tools made from those that people did, by the records in output folders.
/// All names are real and full. Any worker may call any member. Records that can't be read name no file.
class MadeFiles {
public:
    /// The records of the `live` folders are read as a build writes them, and those of any other folder once.
    explicit MadeFiles(std::span<const std::shared_ptr<OutputFolder>> live = {});

    struct Origin {
        std::vector<std::pair<std::string, Value>> details;  ///< What the tool reported of the item.
        Fingerprint content;                                 ///< As it was written. It may have been edited since.
    };

    /// The nearest output folder that a folder is within, or the empty name.
    [[nodiscard]] Name output_folder_of(const Name& folder);
    [[nodiscard]] bool is_made(const Name& file, Work& work);
    /// Only for an item's first output.
    [[nodiscard]] std::optional<Origin> origin_of(const Name& file, Work& work);

private:
    struct Recorded {
        std::shared_ptr<OutputFolder> folder;
        bool is_loaded = false;
    };

    Recorded* nearest(const Name& folder);
    /// The nearest output folder above a name, with its records loaded, or null.
    OutputFolder* above(const Name& name, Work& work);

    std::mutex mutex_;
    std::map<Name, Recorded> recorded_;
    std::map<Name, Recorded*> nearest_;
};

}  // namespace tw
