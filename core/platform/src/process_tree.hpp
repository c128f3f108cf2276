#pragma once

#include <tickwork/platform/process.hpp>

namespace tw {

/// Starts a program as the leader of a new session, with no input, and returns its id. Throws `FileError`.
/// With both its streams on `output`, it dies with the calling thread. With -1, it has none and is left to itself.
/// A `line` becomes its descriptor 3, and then it is left to end itself when that closes.
/// libuv's own spawn would fork, which takes longer the more memory the editor holds.
[[nodiscard]] int start_process(const ProcessOptions& options, int output, int line = -1);

/// Blocks until the process has ended. Its id stays taken until `reap`.
void await_exit(int id);
void reap(int id, ProcessResult& result);

/// Kills a process that leads its own group, the rest of that group, and all their descendants.
void kill_process_tree(int leader);
/// Kills what is left of the group of a process that has ended.
void kill_process_group(int leader);

}  // namespace tw
