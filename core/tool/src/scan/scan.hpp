#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "scan/selection.hpp"

namespace tw {

/// Where a scan looks: IN and all that its links lead to, less the output folders that it leaves out.
class ScanArea {
public:
    /// `name` is from IN, and empty for IN itself. `real` is a full name without links.
    void add(const Name& name, const Name& real) { roots_.emplace(real, name); }
    void leave_out(const Name& real) { left_out_.insert(real); }

    [[nodiscard]] bool is_left_out(const Name& real) const { return is_within_any(real, left_out_); }
    [[nodiscard]] bool has_links() const { return roots_.size() > 1; }
    /// The names from IN that a real name has. Links may give it several.
    [[nodiscard]] std::vector<Name> names_of(const Name& real) const;
    /// Whether IN, or what one of its links leads to, lies in that real folder.
    [[nodiscard]] bool has_root_within(const Name& folder) const;
    /// The names from IN of the topmost parts of that real folder that the scan looks at.
    [[nodiscard]] std::vector<Name> parts_of(const Name& folder) const;

private:
    std::multimap<Name, Name> roots_;  ///< By real name.
    std::set<Name> left_out_;
};

/// A part of IN that can't be read.
struct Gap {
    Name name;
    std::string cause;
    bool is_link = false;       ///< A broken one.
    bool is_inherited = false;  ///< An earlier step would have made it, from a gap of its own.
};

struct Scan {
    ScanArea area;
    std::vector<Name> files;  ///< Sorted.
    std::vector<Gap> gaps;
    std::vector<Name> output_folders;    ///< Other than its own, which it left out.
    std::vector<Name> recorded_folders;  ///< By real name: those that it went into, and that have records.
    std::vector<Name> other_outputs;     ///< The files that those records name, once they are taken out of `files`.
    Selection::Tally tally;
};

struct ScanOptions {
    Name input;   ///< Real.
    Name output;  ///< Real, or empty.
    /// If given, it is asked of each real folder.
    std::function<bool(const Name& real)> has_records;
    /// If given, these hear of each real folder before it is read, and of each link by its full name.
    std::function<void(const Name& real)> on_folder;
    std::function<void(const Name& link, bool is_file)> on_link;
};

/// Lists what the selection takes of a folder, less what the scan's area already leaves out.
/// Throws `FileError` if the folder itself can't be read.
void scan_folder(const ScanOptions& options, const Selection& selection, Scan& scan, Work& work);

}  // namespace tw
