#include <tickwork/platform/process.hpp>

#include <link.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <cstring>
#include <ranges>
#include <system_error>
#include <thread>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/user.hpp>

#include "process_tree.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_limit = 64 << 10;
/// How long a daemon that the program left behind may keep its output open.
constexpr std::uint64_t linger_ms = 100;

/// One program's run, on an event loop of its own.
class Child {
public:
    explicit Child(const ProcessOptions& options) : options_(options) {
        check(uv_loop_init(&loop_));
        loop_.data = this;
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        uv_walk(&loop_, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
        uv_run(&loop_, UV_RUN_DEFAULT);
        uv_loop_close(&loop_);
    }

    ProcessResult run(const std::stop_token& stop) {
        check(uv_async_init(&loop_, &cancel_, [](uv_async_t* handle) { of(handle).kill(); }));
        uv_timer_init(&loop_, &timer_);
        uv_pipe_init(&loop_, &pipe_, 0);
        spawn();
        if (options_.timeout) {
            const auto limit = std::chrono::ceil<std::chrono::milliseconds>(*options_.timeout);
            uv_update_time(&loop_);
            uv_timer_start(&timer_, [](uv_timer_t* handle) { of(handle).time_out(); }, limit.count(), 0);
        }
        const std::stop_callback on_stop(stop, [this] { uv_async_send(&cancel_); });
        while (is_running_ || is_reading_) uv_run(&loop_, UV_RUN_ONCE);

        trim_output(output_limit);
        return std::move(result_);
    }

private:
    template <class Handle>
    static Child& of(Handle* handle) {
        return *static_cast<Child*>(handle->loop->data);
    }

    void check(int code) const {
        if (code == 0) return;
        throw FileError(options_.command.front(), "can't be started: " + std::generic_category().message(-code));
    }

    void spawn() {
        std::array<uv_file, 2> ends{};
        check(uv_pipe(ends.data(), UV_NONBLOCK_PIPE, 0));
        const Descriptor write_end(ends[1]);
        uv_pipe_open(&pipe_, ends[0]);

        check(uv_async_init(&loop_, &exit_, [](uv_async_t* handle) { of(handle).end(); }));
        id_ = start_process(options_, write_end.get());
        watcher_ = std::jthread([this] {
            await_exit(id_);
            uv_async_send(&exit_);
        });
        is_running_ = is_reading_ = true;
        uv_read_start(
            reinterpret_cast<uv_stream_t*>(&pipe_),
            [](uv_handle_t* handle, std::size_t, uv_buf_t* buffer) {
                *buffer = uv_buf_init(of(handle).buffer_.data(), of(handle).buffer_.size());
            },
            [](uv_stream_t* handle, ssize_t count, const uv_buf_t*) { of(handle).receive(count); });
    }

    void receive(ssize_t count) {
        if (count < 0) {
            is_reading_ = false;
            return;
        }
        result_.output.append(buffer_.data(), count);
        trim_output(2 * output_limit);
    }

    void trim_output(std::size_t above) {
        if (result_.output.size() > above) result_.output.erase(0, result_.output.size() - output_limit);
    }

    void end() {
        is_running_ = false;
        watcher_.join();
        kill_process_group(id_);
        reap(id_, result_);
        uv_timer_start(&timer_, [](uv_timer_t* handle) { of(handle).is_reading_ = false; }, linger_ms, 0);
    }

    void time_out() {
        result_.timed_out = true;
        kill();
    }

    void kill() const {
        if (is_running_) kill_process_tree(id_);
    }

    const ProcessOptions& options_;
    uv_loop_t loop_{};
    int id_ = 0;
    std::jthread watcher_;
    uv_async_t exit_{};
    uv_pipe_t pipe_{};
    uv_timer_t timer_{};
    uv_async_t cancel_{};
    std::array<char, output_limit> buffer_{};
    ProcessResult result_;
    bool is_running_ = false;
    bool is_reading_ = false;
};

std::vector<std::string> loaded_libraries() {
    std::vector<std::string> files;
    const auto add = [](dl_phdr_info* library, std::size_t, void* list) {
        if (std::strchr(library->dlpi_name, '/') != nullptr) {
            static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        }
        return 0;
    };
    ::dl_iterate_phdr(add, &files);
    return files;
}

/// Taken before `main`, as a window loads drivers that a terminal doesn't.
const std::vector<std::string> linked_libraries = loaded_libraries();

}  // namespace

std::string ProcessResult::describe() const {
    if (signal != 0) return std::string("crashed (") + ::strsignal(signal) + ")";
    return "exited with status " + std::to_string(status);
}

ProcessResult run_program(const ProcessOptions& options, const std::stop_token& stop) {
    return Child(options).run(stop);
}

void open_with_desktop(const fs::path& path) {
    if (status_of(name_of(path)).kind == FileKind::absent) throw FileError(path, "there is no such file or folder");
    ProcessResult result;
    reap(start_process({.command = {"xdg-open", path.string()}}, -1), result);
    if (result.status != 0) throw FileError(path, "xdg-open found no program for it");
}

fs::path find_program(std::string_view word, const fs::path& folder) {
    std::error_code unknown;
    if (word.find('/') != std::string_view::npos) return fs::absolute(folder / word, unknown);
    const std::string places = environment_variable("PATH").value_or("/bin:/usr/bin");
    for (const auto place : std::views::split(places, ':')) {
        const fs::path file = folder / std::string_view(place.begin(), place.end()) / word;
        if (fs::is_regular_file(file, unknown) && ::access(file.c_str(), X_OK) == 0) return fs::absolute(file, unknown);
    }
    return {};
}

fs::path own_program() {
    std::array<char, 4096> path{};
    std::size_t size = path.size();
    if (const int error = uv_exepath(path.data(), &size)) throw FileError("this program", uv_strerror(error));
    return path.data();
}

fs::path library_folder() {
    const auto is_libuv = [](const fs::path& file) { return file.filename().string().starts_with("libuv."); };
    const auto ours = std::ranges::find_if(linked_libraries, is_libuv);
    return ours == linked_libraries.end() ? "" : real_path(*ours).parent_path();
}

fs::path companion_file(const fs::path& path) {
    const fs::path folder = own_program().parent_path();
    const std::array places{folder.parent_path() / path, tidy(library_folder() / "../.." / path),
                            fs::path(TICKWORK_BUILD_FOLDER) / path};
    const auto is_there = [](const fs::path& file) {
        return file.is_absolute() && status_of(name_of(file)).kind != FileKind::absent;
    };
    if (fs::path beside = folder / path.filename(); path.parent_path() == "bin" && is_there(beside)) return beside;
    const auto* found = std::ranges::find_if(places, is_there);
    return found != places.end() ? *found : places.front();
}

Digest own_code_digest(Work& work) {
    const fs::path bundle = library_folder();
    Hasher hasher;
    // This name leads to the code that is running, even after a compiler has replaced the file.
    hasher.add(to_bytes(fingerprint_of("/proc/self/exe", work).digest.hex()));
    for (const std::string& library : linked_libraries) {
        const fs::path file = real_path(library);
        const bool is_the_systems = file.string().starts_with("/lib") || file.string().starts_with("/usr/lib");
        if (is_the_systems) continue;
        // Reading all of our own libraries would take longer than a build with nothing to do.
        const FileStatus status = status_of(name_of(file));
        hasher.add(to_bytes(file.parent_path() == bundle
                                ? std::to_string(status.stamp.size)
                                : Folder(bundle).content(name_of(file), {}, work).digest.hex()));
    }
    return hasher.digest();
}

}  // namespace tw
