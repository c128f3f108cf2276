#include <tickwork/coro/errors.hpp>

#include <tickwork/coro/runner.hpp>

#include "blame.hpp"
#include "tree.hpp"

namespace tw {

std::string message_of(const std::exception_ptr& error) {
    if (!error) return {};
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is not a std::exception";
    }
}

std::string describe_failure(const JobView& job) {
    std::string text = job.name() + " failed: " + message_of(job.error());
    for (const AwaitPoint& point : job.await_stack()) text += "\n    in " + point.function() + " at " + point.place();
    return text;
}

namespace detail {

void record_exception(Frame& frame) noexcept {
    Extras& extras = frame.job->more();
    if (std::exception_ptr error = std::current_exception(); error != extras.error) {
        extras.error = std::move(error);
        extras.error_stack.clear();
    }
    if (!is_internal(frame.where)) extras.error_stack.push_back({frame.where});
    frame.job->throwing = true;
}

void rethrow_recorded(Node& job) {
    job.throwing = false;
    std::rethrow_exception(job.extras->error);
}

}  // namespace detail
}  // namespace tw
