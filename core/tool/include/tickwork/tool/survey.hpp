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

/// A dependency that is computed: what a tool learns about an input from files that it has to search for.
/// Each run of a step has one, which all its workers share. It must give one input the same answers throughout.
class Survey {
public:
    virtual ~Survey() = default;

    /// A cheap number that changes whenever `digest` may have, or 0 if it can't tell. `input` is a full name.
    /// `last` is what an earlier run gave for it, or 0. To confirm that may be cheaper than to start afresh.
    [[nodiscard]] virtual std::uint64_t signature(const Name& input, std::uint64_t last, Work& work) = 0;
    /// A hash of what it learns about this input, with no full path in it. The item is rebuilt when this changes.
    [[nodiscard]] virtual Digest digest(const Name& input, Work& work) = 0;
    /// Bytes for the next run's `start`, to save it time. They may be lost, and are when the tool's version changes.
    [[nodiscard]] virtual std::string memo() { return {}; }
};

/// Which inputs a change to a file may concern.
enum class SurveyReach : std::uint8_t { none, its_folder, all };

struct SurveyInfo {
    /// For the reason of a rebuild: "the evidence for its role".
    std::string subject;
    /// Makes one, on a worker. In a watch `on_folder` isn't empty, and must get each folder's real name before that is
    /// read.
    std::function<std::unique_ptr<Survey>(std::string_view memo, std::function<void(const Name&)> on_folder)> start;
    /// Judges a file in one of those folders by its name, for a watch. Any thread may call it.
    std::function<SurveyReach(std::string_view leaf)> reach_of;
};

}  // namespace tw
