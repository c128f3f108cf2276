#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

namespace script {
struct Lane;
}  // namespace script

/// What a panel's function has asked to show.
struct ScriptWidget {
    enum class Kind : std::uint8_t {
        text,
        button,
        checkbox,
        slider,
        field,
        choice,
        table,
        thumbnail,
        same_line,
        separator
    };

    Kind kind = Kind::text;
    std::string key;    ///< Stays the same from call to call. An input to the widget goes by it.
    std::string label;  ///< A text's words, or a thumbnail's file.
    std::string value;  ///< Its state, a text's style, whether a button is enabled, or a thumbnail's size.
    std::vector<std::string> choices;  ///< Or a table's columns.
    /// A table's rows, one after another. Each is the path that it leads to, or nothing, and then a text for each
    /// column.
    std::vector<std::string> cells;
    double min = 0;  ///< These three are a slider's.
    double max = 0;
    bool is_whole = false;
    Stamp stamp;  ///< A thumbnail's file's.
};

/// What the user has done to widgets, by their keys.
using WidgetInputs = std::map<std::string, std::string>;

struct PanelCall {
    WidgetInputs inputs;
    std::vector<Name> selection;
    /// For `tw.start`. It throws `UsageError`.
    std::function<void(const std::string& command, Values values)> start;
    std::function<void(const std::filesystem::path& path)> reveal;
    bool has_used_selection = false;  ///< The call sets it.
};

/// One version of a script's panel. Its calls share a process, so its function's globals last.
class ScriptPanel {
public:
    static constexpr std::size_t most_widgets = 2000;

    ScriptPanel(std::string title, std::string name, std::filesystem::path project, std::shared_ptr<script::Lane> lane)
        : title_(std::move(title)), name_(std::move(name)), project_(std::move(project)), lane_(std::move(lane)) {}

    [[nodiscard]] const std::string& title() const { return title_; }
    /// Calls the function once, in the awaiting job. Throws `ScriptError`. The panel must outlive the task.
    Task<Held<std::vector<ScriptWidget>>> call(PanelCall& call) const;
    /// Lets its process go.
    void close();

private:
    std::string title_;
    std::string name_;
    std::filesystem::path project_;
    std::shared_ptr<script::Lane> lane_;
};

}  // namespace tw
