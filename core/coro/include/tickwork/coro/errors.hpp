#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace tw {

/// The awaited job failed. Its own exception is `error()` on its handle.
class JobFailed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The awaited job was cancelled. A job's own cancel is never an exception: its frames are just destroyed.
class JobCancelled : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown by an await that would make jobs wait for each other for ever.
class JoinCycle : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

/// Thrown by `with_timeout`.
class Timeout : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown by `Channel::send`.
class ChannelClosed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An exception's `what()`, or nothing for a null pointer.
[[nodiscard]] std::string message_of(const std::exception_ptr& error);

}  // namespace tw
