#include "editor/window.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <utility>

#include <GLFW/glfw3.h>
#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <tickwork/tool/parameter.hpp>

#include <tickwork/platform/user.hpp>

namespace tw {
namespace {

[[noreturn]] void fail_to_open() {
    const char* cause = nullptr;
    glfwGetError(&cause);
    throw UsageError(std::string("can't open a window: ") + (cause != nullptr ? cause : "OpenGL 3.3 is not available"));
}

GLFWwindow* create_window(Window::Size size) {
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        Window::Size room;
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
        const float scale = ImGui_ImplGlfw_GetContentScaleForMonitor(monitor);
        if (room.width > 0 && room.height > 0 && scale > 0) {
            size = {std::min(static_cast<int>(size.width * scale), room.width),
                    std::min(static_cast<int>(size.height * scale), room.height)};
        }
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    for (const int hint : {GLFW_X11_CLASS_NAME, GLFW_X11_INSTANCE_NAME, GLFW_WAYLAND_APP_ID})
        glfwWindowHintString(hint, "tickwork");
    GLFWwindow* window = glfwCreateWindow(size.width, size.height, "", nullptr, nullptr);
    if (window == nullptr) fail_to_open();
    glfwSetWindowSizeLimits(window, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window);
    if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) fail_to_open();
    // The frame loop keeps the display's pace itself: a swap that waited for it would leave the workers unfed.
    glfwSwapInterval(0);
    return window;
}

Window& owner_of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Library::Library() {
    // Left to try Wayland where there is none, GLFW has that library print an error.
    if (window_system() == WindowSystem::x11) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit() == GLFW_FALSE) fail_to_open();
}

Window::Library::~Library() { glfwTerminate(); }

Window::Window(Size size) : window_(create_window(size)) {
    listen();
    find_display_period();
    ImGui_ImplGlfw_InitForOpenGL(window_, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
}

void Window::listen() {
    glfwSetWindowUserPointer(window_, this);
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) {
        owner_of(window).events_.close = true;
        // The question at quit must be seen.
        if (owner_of(window).minimised_) glfwRestoreWindow(window);
    });
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { owner_of(window).canvas_.invalidate(); });
    glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int, int) { owner_of(window).reshaped(); });
    glfwSetWindowSizeCallback(window_, [](GLFWwindow* window, int, int) { owner_of(window).reshaped(); });
    glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* window, float, float) { owner_of(window).reshaped(); });
    glfwSetWindowIconifyCallback(window_, [](GLFWwindow* window, int minimised) {
        owner_of(window).minimised_ = minimised == GLFW_TRUE;
        owner_of(window).reshaped();
    });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
        owner_of(window).events_.dropped.assign(paths, paths + count);
    });
}

void Window::reshaped() {
    reshaped_ = true;
    canvas_.invalidate();
}

/// The backend asks the window system for the size and the focus, and under X11 each question is a wait for the
/// server. Input reaches it by callbacks, so it is needed only for a new size or a new shape of the pointer.
void Window::feed_imgui() {
    const ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
    const bool new_cursor = std::exchange(cursor_, cursor) != cursor;
    if (std::exchange(reshaped_, false) || new_cursor) ImGui_ImplGlfw_NewFrame();
    const TimePoint now = std::chrono::steady_clock::now();
    const std::chrono::duration<float> elapsed = now - std::exchange(last_frame_, now);
    ImGui::GetIO().DeltaTime = std::max(elapsed.count(), 1e-6F);
}

void Window::find_display_period() {
    // Wayland doesn't say which monitor a window is on, so the fastest sets the pace.
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    int rate = 60;
    for (GLFWmonitor* monitor : std::span(monitors, count)) {
        if (const GLFWvidmode* mode = glfwGetVideoMode(monitor)) rate = std::max(rate, mode->refreshRate);
    }
    display_period_ = Duration(std::chrono::seconds(1)) / rate;
}

void Window::show() { glfwShowWindow(window_); }

void Window::hide() { glfwHideWindow(window_); }

bool Window::wait(std::optional<TimePoint> until) {
    sleeping_ = true;
    if (!woken_ && !until) {
        glfwWaitEvents();
    } else if (!woken_) {
        const std::chrono::duration<double> left = *until - std::chrono::steady_clock::now();
        if (left.count() > 0) glfwWaitEventsTimeout(left.count());
    }
    sleeping_ = false;
    return woken_.exchange(false);
}

void Window::wake() {
    if (!woken_.exchange(true) && sleeping_) glfwPostEmptyEvent();
}

Window::Events Window::poll() {
    glfwPollEvents();
    Events events = std::exchange(events_, {});
    events.input = !canvas_.is_valid() || events.close || !events.dropped.empty() || !GImGui->InputEventsQueue.empty();
    return events;
}

void Window::begin_frame(ui::Theme theme, float scale) {
    scale *= ImGui_ImplGlfw_GetContentScaleForWindow(window_);
    if (std::exchange(scale_, scale) != scale || theme != context_.theme()) context_.set_look(theme, scale);
    ImGui_ImplOpenGL3_NewFrame();
    feed_imgui();
    context_.begin_frame();
}

bool Window::end_frame() {
    ImGui::Render();
    if (context_.redraw_after() == 0) canvas_.invalidate();
    return canvas_.compare(*ImGui::GetDrawData(), ui::palette().pane);
}

void Window::render() {
    canvas_.paint(*ImGui::GetDrawData());
    glfwSwapBuffers(window_);
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

std::optional<Window::Size> Window::size() const {
    if (minimised_ || glfwGetWindowAttrib(window_, GLFW_MAXIMIZED) == GLFW_TRUE) return std::nullopt;
    Size size;
    glfwGetWindowSize(window_, &size.width, &size.height);
    const float scale = ImGui_ImplGlfw_GetContentScaleForWindow(window_);
    return Size{static_cast<int>(std::lround(size.width / scale)), static_cast<int>(std::lround(size.height / scale))};
}

}  // namespace tw
