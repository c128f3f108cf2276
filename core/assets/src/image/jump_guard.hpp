#pragma once

#include <csetjmp>
#include <exception>

namespace tw {

/// Carries an exception across a C library whose callbacks may neither throw nor return on failure.
class JumpGuard {
public:
    /// Runs calls into the library, and throws what a callback caught.
    /// A jump skips destructors, so `calls` must keep no object that has one.
    template <class F>
    void run(F calls) {
        if (setjmp(target_) != 0) std::rethrow_exception(error_);
        calls();
    }

    /// Runs the body of a callback. If that throws, it leaves the library for `run`.
    template <class F>
    void callback(F body) {
        try {
            body();
            return;
        } catch (...) {
            error_ = std::current_exception();
        }
        std::longjmp(target_, 1);
    }

private:
    std::jmp_buf target_{};
    std::exception_ptr error_;
};

}  // namespace tw
