#pragma once

#include <concepts>
#include <exception>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <tickwork/coro/task.hpp>
#include <tickwork/coro/workers.hpp>

namespace tw::detail {

struct Ticket;

template <class T>
concept Coroutine = requires { typename std::remove_cvref_t<T>::promise_type; };
template <class F>
concept CoroutineOrItsFunction =
    Coroutine<F> || Coroutine<std::invoke_result_t<F&>> || Coroutine<std::invoke_result_t<F&, std::stop_token>>;

[[nodiscard]] const Workers& workers_of(const Node& job);
[[nodiscard]] std::stop_token stop_token_of(Node& job);

/// A call that a worker makes for a job, whose frames stay in place until it returns.
class WorkerCall : public Wait {
public:
    virtual void run() noexcept = 0;
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] bool is_busy() const override;

protected:
    ~WorkerCall() = default;
    void submit(Node& job);

    Node* job_ = nullptr;
    std::exception_ptr error_;

private:
    Ticket* ticket_ = nullptr;
};

template <class F>
class OnWorker final : public WorkerCall {
    static constexpr bool takes_token = std::invocable<F&, std::stop_token>;
    using Invocation = std::conditional_t<takes_token, std::invoke_result<F&, std::stop_token>, std::invoke_result<F&>>;
    using Result = std::remove_cvref_t<typename Invocation::type>;
    using Stored = std::conditional_t<std::is_void_v<Result>, std::monostate, Result>;

public:
    explicit OnWorker(F function) : function_(std::move(function)) {}
    OnWorker(OnWorker&&) noexcept(std::is_nothrow_move_constructible_v<F>) = default;
    ~OnWorker() {
        if constexpr (!std::is_trivially_destructible_v<Stored>) {
            if (result_) workers_of(*job_).dispose(std::move(*result_));
        }
    }

    bool suspend(Node& job) {
        if constexpr (takes_token) token_ = stop_token_of(job);
        submit(job);
        return true;
    }

    void run() noexcept override {
        try {
            if constexpr (std::is_void_v<Result>) {
                invoke();
            } else {
                result_.emplace(invoke());
            }
        } catch (...) {
            error_ = std::current_exception();
        }
    }

    Result resume() {
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
        if constexpr (!std::is_void_v<Result>) {
            Result result = std::move(*result_);
            result_.reset();
            return result;
        }
    }

private:
    decltype(auto) invoke() {
        if constexpr (takes_token) {
            return function_(token_);
        } else {
            return function_();
        }
    }

    F function_;
    [[no_unique_address]] std::conditional_t<takes_token, std::stop_token, std::monostate> token_;
    std::optional<Stored> result_;
};

}  // namespace tw::detail
