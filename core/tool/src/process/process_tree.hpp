#pragma once

#include <string>

#include <tickwork/tool/process.hpp>

namespace tw {

/// Starts a program as the leader of a new session, with no input and with both its streams on `output`.
/// Returns 0 and sets `id`, or returns the error's number. libuv's own spawn would fork, which takes longer the more
/// memory the editor holds.
[[nodiscard]] int start_process(const ProcessOptions& options, int output, int& id);

/// Blocks until the process has ended. Its id stays taken until `reap`.
void await_exit(int id);
void reap(int id, ProcessResult& result);

/// Kills a process that leads its own group, the rest of that group, and all their descendants.
void kill_process_tree(int leader);
/// Kills what is left of the group of a process that has ended.
void kill_process_group(int leader);

/// "Segmentation fault".
[[nodiscard]] std::string signal_name(int signal);

}  // namespace tw
