#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/coro/types.hpp>
#include <tickwork/ui/context.hpp>

#include "editor/canvas.hpp"

struct GLFWwindow;

namespace tw {

/// The editor's window, with its GL context and Dear ImGui's. It stays hidden until `show`.
class Window {
public:
    struct Size {
        int width = 0;
        int height = 0;
    };

    struct Events {
        bool input = false;  ///< The user did something, or the window changed.
        bool close = false;
        std::vector<std::filesystem::path> dropped;
    };

    /// Sizes are before the display's scale. Throws `UsageError` if no window can be opened.
    explicit Window(Size size);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    void show();
    void hide();

    /// Sleeps until something happens, `wake` is called, or it is `until`. Returns whether `wake` was.
    bool wait(std::optional<TimePoint> until);
    /// Ends the current or the next `wait`. Any thread may call it.
    void wake();
    /// All that has happened since the last call.
    [[nodiscard]] Events poll();

    void begin_frame(ui::Theme theme, float scale);
    /// Returns whether the frame differs from the one on the screen. If so, call `render`.
    [[nodiscard]] bool end_frame();
    void render();

    void set_title(const std::string& title);
    [[nodiscard]] bool is_minimised() const { return minimised_; }
    /// Empty while it is maximised or minimised.
    [[nodiscard]] std::optional<Size> size() const;
    [[nodiscard]] Duration display_period() const { return display_period_; }
    [[nodiscard]] ui::Context& context() { return context_; }

private:
    struct Library {
        Library();
        Library(const Library&) = delete;
        Library& operator=(const Library&) = delete;
        ~Library();
    };

    void listen();
    void find_display_period();
    void reshaped();
    void feed_imgui();

    Library library_;
    GLFWwindow* window_ = nullptr;
    ui::Context context_;
    Canvas canvas_;
    float scale_ = 0;
    bool reshaped_ = true;
    ImGuiMouseCursor cursor_ = ImGuiMouseCursor_Arrow;
    TimePoint last_frame_ = std::chrono::steady_clock::now();
    Duration display_period_{};
    Events events_;
    bool minimised_ = false;
    std::string title_;
    std::atomic<bool> woken_ = false;
    std::atomic<bool> sleeping_ = false;
};

}  // namespace tw
