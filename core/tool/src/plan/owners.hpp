#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "plan/steps.hpp"

namespace tw {

/// Settles which item owns each output of a build. Outputs are compared by where they really are, without letter case.
/// It uses the disk, and is for one thread at a time.
class Owners {
public:
    struct Clash {
        ItemId item;
        std::string cause;
    };

    explicit Owners(std::span<PlanStep> steps) : steps_(steps), folders_(steps.size()) {}

    /// Takes these steps' items in place of their earlier ones. Then it sets `later_owner` and `clash` for the items of
    /// every step that hasn't started, and a `problem` where an output would land among the inputs.
    void settle(std::span<const std::uint32_t> planned);

    /// For an output that the plan didn't name. Gives why the item can't have it, or else nothing.
    /// Items that write the very same bytes may share such a file, as models do a texture.
    [[nodiscard]] std::string claim(ItemId item, const Name& output, const Digest& digest);
    /// Gives the clash if the record under `key`, which has the output as `theirs`, is that of an item that doesn't run
    /// in this build, and so makes no claims.
    [[nodiscard]] std::string clash_with_idle(ItemId item, const Name& output, const OutputFolder& folder,
                                              const Name& key, const Name& theirs);
    /// Whether the plan names that file, or an item has claimed it.
    [[nodiscard]] bool is_claimed(std::uint32_t step, const Name& output);
    /// The items that had started by the time that another wanted their output.
    [[nodiscard]] const std::vector<Clash>& late_clashes() const { return late_clashes_; }

    /// The full name without links of one of a step's outputs.
    [[nodiscard]] Name real_name(std::uint32_t step, const Name& output);

private:
    struct Claim {
        std::uint64_t hash = 0;
        ItemId item;
        std::uint32_t output = 0;

        auto operator<=>(const Claim&) const = default;
    };
    struct LateClaim {
        ItemId item;
        Name output;
        Digest digest;
    };
    struct OutputSubfolder {
        Name real;
        std::uint64_t hash = 0;
        bool may_hold_inputs = false;
    };
    struct Subfolders {
        std::map<Name, OutputSubfolder> by_name;
        const std::pair<const Name, OutputSubfolder>* latest = nullptr;
    };

    const OutputSubfolder& subfolder_of(std::uint32_t step, const Name& output);
    std::uint64_t hash_of_output(std::uint32_t step, const Name& output);
    std::string why_among_inputs(std::uint32_t step, const Name& output);
    void add_claims(std::uint32_t step);
    void settle_rivals(std::span<const Claim> rivals);
    bool is_remade_by(ItemId earlier, ItemId later);
    std::string describe_clash(ItemId item, const Name& output, ItemId rival, const Name& theirs, std::size_t others);
    void fail(ItemId item, std::string cause);
    [[nodiscard]] PlanItem& at(ItemId id) const { return steps_[id.step].items[id.item]; }

    std::span<PlanStep> steps_;
    std::vector<Subfolders> folders_;  ///< By step.
    std::vector<Claim> claims_;        ///< Sorted.
    std::unordered_map<std::uint64_t, LateClaim> late_claims_;
    std::vector<Clash> late_clashes_;
};

}  // namespace tw
