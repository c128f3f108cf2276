#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <tickwork/coro/observer.hpp>
#include <tickwork/coro/semaphore.hpp>
#include <tickwork/tool/command_result.hpp>

#include "terminal/screen.hpp"

namespace tw {

/// Tells a terminal what a command says, finds and changes. As an observer, it gives each question its safe answer.
class CommandNarrator final : public Observer {
public:
    explicit CommandNarrator(Screen& screen) : screen_(screen) {}

    void follow(std::shared_ptr<const CommandResult> result) { result_ = std::move(result); }
    /// Null until the command has begun.
    [[nodiscard]] const CommandResult* result() const { return result_.get(); }
    [[nodiscard]] bool has_discarded_edit() const;

    /// Prints the notes that are new.
    void tell();
    /// Prints each change, with the diff of a text file.
    Task<> tell_edit(std::shared_ptr<const ProposedEdit> edit);
    /// Prints the findings, by file and line, and then how the job ended.
    void tell_end(const AnyJob& job);

private:
    void on_step(const AnyJob& job, TimeSpan span) override;

    Screen& screen_;
    std::shared_ptr<const CommandResult> result_;
    Semaphore telling_{1, {.name = "the terminal"}};
    std::size_t notes_told_ = 0;
};

}  // namespace tw
