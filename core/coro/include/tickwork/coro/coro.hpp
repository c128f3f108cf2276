#pragma once

// The whole runner. docs/coroutines.md is the guide, and each header states its own contract.

#include <tickwork/coro/ask.hpp>
#include <tickwork/coro/channel.hpp>
#include <tickwork/coro/errors.hpp>
#include <tickwork/coro/event.hpp>
#include <tickwork/coro/finally.hpp>
#include <tickwork/coro/groups.hpp>
#include <tickwork/coro/job.hpp>
#include <tickwork/coro/observer.hpp>
#include <tickwork/coro/on_worker.hpp>
#include <tickwork/coro/progress.hpp>
#include <tickwork/coro/runner.hpp>
#include <tickwork/coro/scope.hpp>
#include <tickwork/coro/semaphore.hpp>
#include <tickwork/coro/stream.hpp>
#include <tickwork/coro/task.hpp>
#include <tickwork/coro/waits.hpp>
#include <tickwork/coro/workers.hpp>
