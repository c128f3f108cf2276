#pragma once

#include <chrono>
#include <optional>

#include <tickwork/tool/edit_history.hpp>

#include "model/job_control.hpp"
#include "model/typed_paths.hpp"

namespace tw::ui {

/// Starts commands on the open project, and undoes their edits.
class CommandControl {
public:
    /// `commands` may be null.
    CommandControl(const Commands* commands, JobControl& jobs, const TypedPaths& paths, Toasts& toasts,
                   Navigation& navigation)
        : commands_(commands), jobs_(jobs), paths_(paths), toasts_(toasts), navigation_(navigation) {}

    /// Opens the command's form if it has options, and otherwise runs it.
    void choose(const Command& command, std::vector<Name> selection);
    void run(CommandRequest request);
    /// Runs it, or opens its form if an option that it requires is not among the values. Throws `UsageError`.
    void start(const std::string& name, std::vector<Name> selection, Values values);

    /// Each makes an edit with no review, which takes side files along. Names are full.
    AnyJob rename(Name file, std::string new_name);
    AnyJob remove(std::vector<Name> files);

    /// Follows the project and the commands that end. Call it after each update.
    void update();
    /// Reads the project's history again, which other programs may add to.
    void refresh_history();
    /// What Undo would take back.
    [[nodiscard]] const std::optional<PastEdit>& last_edit() const { return last_edit_; }
    [[nodiscard]] bool can_undo() const { return last_edit_ && undoing_.is_finished(); }
    void undo();

private:
    /// Run again doesn't repeat it, since nobody would be asked first.
    AnyJob run_once(std::string title, CommandRequest request);

    const Commands* commands_;
    JobControl& jobs_;
    const TypedPaths& paths_;
    Toasts& toasts_;
    Navigation& navigation_;
    std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
    std::filesystem::path project_;
    std::size_t commands_ended_ = 0;
    std::optional<PastEdit> last_edit_;
    AnyJob reading_;
    AnyJob undoing_;
};

}  // namespace tw::ui
