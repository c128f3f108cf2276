#pragma once

#include <filesystem>
#include <set>
#include <string>

#include <tickwork/script/scripts.hpp>

#include "model/job_control.hpp"
#include "model/typed_paths.hpp"

namespace tw::ui {

/// Keeps the scripts on the open project, runs its own only once the user trusts it, and starts new ones.
class ScriptControl {
public:
    ScriptControl(const ShellOptions& host, Settings& settings, JobControl& jobs, const TypedPaths& paths,
                  Toasts& toasts)
        : host_(host), settings_(settings), jobs_(jobs), paths_(paths), toasts_(toasts) {}

    /// Null if the host has none. The other members are for when it has.
    [[nodiscard]] Scripts* scripts() const { return host_.scripts; }
    /// Begins to load and follow them. Call it once the first frame is up.
    void start();
    /// Follows the project, and tells of new mistakes. Call it after each update.
    void update();

    [[nodiscard]] bool is_trusted() const;
    void set_trusted(bool trusted);
    /// How many of the project's scripts wait for the user's trust.
    [[nodiscard]] std::size_t untrusted_count() const;

    /// Writes a script from a template, in the project or else among the user's own, and opens it.
    void create(ScriptEntry::Kind kind);
    void set_up_completion();
    /// In the user's text editor. A line of 0 is none.
    void open(const std::filesystem::path& file, std::uint32_t line);
    /// Where new scripts go.
    [[nodiscard]] std::filesystem::path folder() const;

private:
    void tell_of_mistakes();

    const ShellOptions& host_;
    Settings& settings_;
    JobControl& jobs_;
    const TypedPaths& paths_;
    Toasts& toasts_;
    std::filesystem::path project_;
    bool was_trusted_ = false;
    bool has_started_ = false;
    std::set<std::string> mistakes_told_;
};

}  // namespace tw::ui
