#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/coro/job_view.hpp>

namespace tw {
namespace detail {

struct Ask final : Wait {
    explicit Ask(Question asked) : question(std::move(asked)), choice(question.safe_choice) {}
    bool suspend(Node& job);
    [[nodiscard]] std::size_t resume() const noexcept { return choice; }
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override { return "an answer"; }

    Question question;
    std::size_t choice;
};

}  // namespace detail

/// `co_await ask("Replace 3 files?", {"Keep", "Replace"})` suspends this job alone until someone calls
/// `AnyJob::answer`, and gives the index of the choice. An unattended runner takes `safe_choice` at once.
[[nodiscard]] detail::Ask ask(std::string question, std::vector<std::string> choices, std::size_t safe_choice = 0);

}  // namespace tw
