#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

class MadeFiles;

/// A dependency that is computed: what a tool learns about an input from files that it has to search for.
/// Each run of a step has one, which all its workers share. It must give one input the same answers throughout.
class Survey {
public:
    virtual ~Survey() = default;

    /// A cheap number that changes whenever `digest` may have, or 0 if it can't tell. `input` is named from IN.
    /// `last` is what an earlier run gave for it, or 0. To confirm that may be cheaper than to start afresh.
    [[nodiscard]] virtual std::uint64_t signature(const Name& input, std::uint64_t last, Work& work) = 0;
    /// A hash of what it learns about this input, with no full path in it. The item is rebuilt when this changes.
    [[nodiscard]] virtual Digest digest(const Name& input, Work& work) = 0;
    /// Bytes for the next run's `start`, to save it time. They may be lost, and are when the tool's version changes.
    [[nodiscard]] virtual std::string memo() { return {}; }
};

/// Which inputs a change to a file may concern. Each takes in those before it.
enum class SurveyReach : std::uint8_t {
    none,
    namesakes,  ///< Those with the same leaf, in any letter case.
    its_folder,
    all,
};

/// What a survey is started with.
struct SurveyContext {
    /// The full name of the folder that inputs are named from, by way of any links that the user went through.
    Name input_folder;
    std::string_view memo;
    std::shared_ptr<MadeFiles> made_files;
    /// These two are empty outside a watch. Before it is read, each folder's real name must go to the first, and each
    /// link to a file to the second.
    std::function<void(const Name&)> on_folder;
    std::function<void(const Name&)> on_link;
};

struct SurveyInfo {
    /// For the reason of a rebuild: "the evidence for its role".
    std::string subject;
    /// Makes one, on a worker.
    std::function<std::unique_ptr<Survey>(const SurveyContext&)> start;
    /// Judges a file in a folder that it has read by its name, for a watch. Any thread may call it.
    std::function<SurveyReach(std::string_view leaf)> reach_of;
};

}  // namespace tw
