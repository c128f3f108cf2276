#include <tickwork/coro/detail/drop_check.hpp>

#include <exception>

#include "scheduler.hpp"

namespace tw::detail {

Node* DropCheck::job_at_await() const {
    if (!job_ || node_->stage != State::running || node_->top == nullptr || std::uncaught_exceptions() > 0)
        return nullptr;
    const std::source_location& now = node_->top->where;
    const bool is_same =
        now.line() == where_.line() && now.column() == where_.column() && now.file_name() == where_.file_name();
    return is_same ? node_ : nullptr;
}

void DropCheck::warn(const char* fix) const {
    node_->scheduler->warn(root_id_of(*node_), AwaitPoint{where_}.place() + ": " + fix);
}

}  // namespace tw::detail
