#include "edit/line_match.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

// Myers's greedy algorithm, from "An O(ND) Difference Algorithm and Its Variations". A search that gets too dear keeps
// the path that came furthest, and a new one starts from its end, so the cost is linear in the number of lines.

namespace tw {
namespace {

constexpr std::ptrdiff_t most_differences_in_a_search = 1024;

using Ids = std::span<const std::size_t>;

/// A place in the old lines and in the new.
struct Point {
    std::ptrdiff_t x = 0;
    std::ptrdiff_t y = 0;
};

/// One search for equal lines, from the start of both sides. A diagonal is `x - y`.
class Search {
public:
    Search(Ids old_ids, Ids new_ids) : old_(old_ids), new_(new_ids) {}

    /// Adds the pairs of equal lines to `pairs`, the last first, and returns how far it came.
    Point run(std::vector<Point>& pairs, Work& work) {
        Point best;
        std::ptrdiff_t best_cost = 0;
        for (std::ptrdiff_t cost = 0; cost <= most_differences_in_a_search && !is_end(best); ++cost) {
            work.check();
            for (std::ptrdiff_t diagonal = -cost; diagonal <= cost; diagonal += 2) {
                const std::ptrdiff_t x = slide(step_onto(cost, diagonal).x, diagonal);
                furthest_.push_back(x);
                if (x < 0 || 2 * x - diagonal <= best.x + best.y) continue;
                best = {x, x - diagonal};
                best_cost = cost;
            }
        }
        for (std::ptrdiff_t cost = best_cost, diagonal = best.x - best.y; cost >= 0; --cost) {
            const Step step = step_onto(cost, diagonal);
            for (std::ptrdiff_t x = furthest(cost, diagonal) - 1; x >= step.x; --x) pairs.push_back({x, x - diagonal});
            diagonal = step.from_diagonal;
        }
        return best;
    }

private:
    struct Step {
        std::ptrdiff_t x = 0;  ///< Negative if no path gets there.
        std::ptrdiff_t from_diagonal = 0;
    };

    [[nodiscard]] bool is_end(Point point) const { return point.x == std::ssize(old_) && point.y == std::ssize(new_); }

    [[nodiscard]] std::ptrdiff_t furthest(std::ptrdiff_t cost, std::ptrdiff_t diagonal) const {
        return diagonal < -cost || diagonal > cost ? -1 : furthest_[cost * (cost + 1) / 2 + (diagonal + cost) / 2];
    }

    /// The better of removing a line and adding one.
    [[nodiscard]] Step step_onto(std::ptrdiff_t cost, std::ptrdiff_t diagonal) const {
        if (cost == 0) return {};
        const std::ptrdiff_t left = furthest(cost - 1, diagonal - 1);
        const std::ptrdiff_t above = furthest(cost - 1, diagonal + 1);
        const std::ptrdiff_t by_removing = left >= 0 && left < std::ssize(old_) ? left + 1 : -1;
        const std::ptrdiff_t by_adding = above >= 0 && above - diagonal <= std::ssize(new_) ? above : -1;
        return by_removing > by_adding ? Step{by_removing, diagonal - 1} : Step{by_adding, diagonal + 1};
    }

    [[nodiscard]] std::ptrdiff_t slide(std::ptrdiff_t x, std::ptrdiff_t diagonal) const {
        while (x >= 0 && x < std::ssize(old_) && x - diagonal < std::ssize(new_) && old_[x] == new_[x - diagonal]) ++x;
        return x;
    }

    Ids old_;
    Ids new_;
    std::vector<std::ptrdiff_t> furthest_;  ///< For each cost in turn, the largest x on each of its diagonals.
};

/// The lines of one side that the other has too. No other can be matched, and most edits change only those others.
struct SharedLines {
    std::vector<std::size_t> ids;
    std::vector<std::size_t> indices;
};

std::array<SharedLines, 2> shared_lines(const std::array<std::span<const std::string_view>, 2>& sides, Work& work) {
    std::unordered_map<std::string_view, std::size_t> id_of;
    std::vector<std::array<bool, 2>> is_on_side;
    std::array<std::vector<std::size_t>, 2> ids;
    for (const std::size_t side : {0, 1}) {
        for (const std::string_view line : sides[side]) {
            work.check();
            const std::size_t id = id_of.try_emplace(line, id_of.size()).first->second;
            is_on_side.resize(id_of.size());
            is_on_side[id][side] = true;
            ids[side].push_back(id);
        }
    }
    std::array<SharedLines, 2> shared;
    for (const std::size_t side : {0, 1}) {
        for (std::size_t index = 0; index < ids[side].size(); ++index) {
            if (!is_on_side[ids[side][index]][1 - side]) continue;
            shared[side].ids.push_back(ids[side][index]);
            shared[side].indices.push_back(index);
        }
    }
    return shared;
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

std::vector<Replacement> find_replacements(const std::vector<std::string_view>& old_lines,
                                           const std::vector<std::string_view>& new_lines, Work& work) {
    const auto [old_shared, new_shared] = shared_lines({old_lines, new_lines}, work);
    std::vector<Replacement> replacements;
    Replacement open;
    const auto close_at = [&](std::size_t old_index, std::size_t new_index) {
        open.old_end = old_index;
        open.new_end = new_index;
        if (open.old_begin < open.old_end || open.new_begin < open.new_end) replacements.push_back(open);
        open = {.old_begin = old_index + 1, .new_begin = new_index + 1};
    };
    for (Point done; done.x < std::ssize(old_shared.ids) && done.y < std::ssize(new_shared.ids);) {
        std::vector<Point> pairs;
        const Point end =
            Search(Ids(old_shared.ids).subspan(done.x), Ids(new_shared.ids).subspan(done.y)).run(pairs, work);
        std::ranges::reverse(pairs);
        for (const Point pair : pairs)
            close_at(old_shared.indices[done.x + pair.x], new_shared.indices[done.y + pair.y]);
        done = {done.x + end.x, done.y + end.y};
    }
    close_at(old_lines.size(), new_lines.size());
    return replacements;
}

}  // namespace tw
