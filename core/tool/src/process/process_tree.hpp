#pragma once

#include <string>

namespace tw {

/// Kills a process that leads its own group, the rest of that group, and all their descendants.
void kill_process_tree(int leader);
/// Kills what is left of the group of a process that has ended.
void kill_process_group(int leader);

/// "Segmentation fault".
[[nodiscard]] std::string signal_name(int signal);

}  // namespace tw
