#include "edit_fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <format>
#include <utility>

// The linker sends each call of NAME to `__wrap_NAME`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(Result, name, parameters, arguments)                                \
    Result real_##name parameters asm("__real_" #name);                          \
    Result wrapped_##name parameters asm("__wrap_" #name);                       \
    Result wrapped_##name parameters {                                           \
        const std::optional<int> result = tw::test::DiskCalls::intercept(#name); \
        return result ? *result : real_##name arguments;                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

WRAP(int, renameat, (int a, const char* b, int c, const char* d), (a, b, c, d))
WRAP(int, renameat2, (int a, const char* b, int c, const char* d, unsigned e), (a, b, c, d, e))
WRAP(int, linkat, (int a, const char* b, int c, const char* d, int e), (a, b, c, d, e))
WRAP(int, unlink, (const char* a), (a))
WRAP(int, mkdir, (const char* a, mode_t b), (a, b))
WRAP(int, rmdir, (const char* a), (a))
WRAP(int, chmod, (const char* a, mode_t b), (a, b))
WRAP(ssize_t, write, (int a, const void* b, size_t c), (a, b, c))
WRAP(int, fsync, (int a), (a))
WRAP(int, syncfs, (int a), (a))

namespace tw::test {
namespace {

namespace fs = std::filesystem;

thread_local DiskCalls* innermost = nullptr;

}  // namespace

DiskCalls::DiskCalls(std::function<int(std::string_view)> hook)
    : hook_(std::move(hook)), outer_(std::exchange(innermost, this)) {}

DiskCalls::~DiskCalls() { innermost = outer_; }

std::optional<int> DiskCalls::intercept(std::string_view call) {
    if (innermost == nullptr) return std::nullopt;
    // The hook's own calls pass.
    DiskCalls* calls = std::exchange(innermost, nullptr);
    const int error = calls->hook_(call);
    innermost = calls;
    if (error == 0) return call == "fsync" || call == "syncfs" ? std::optional(0) : std::nullopt;
    errno = error;
    return -1;
}

bool run_until_killed(int call_index, const std::function<void()>& body) {
    const pid_t child = ::fork();
    if (child == 0) {
        const DiskCalls calls([&](std::string_view) { return call_index-- == 0 ? ::raise(SIGKILL) : 0; });
        try {
            body();
        } catch (...) {
            ::_exit(1);
        }
        ::_exit(0);
    }
    int status = 0;
    EXPECT_EQ(::waitpid(child, &status, 0), child);
    const bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    EXPECT_TRUE(was_killed || status == 0) << "the child failed";
    return was_killed;
}

Tree tree_of(const fs::path& folder, bool with_permissions) {
    Tree tree;
    Work work;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        if (entry->path().filename() == ".tickwork") {
            entry.disable_recursion_pending();
            continue;
        }
        std::string& content = tree[entry->path().string().substr(folder.string().size() + 1)];
        if (entry->is_symlink()) {
            content = "-> " + fs::read_symlink(*entry).string();
        } else {
            content = entry->is_directory() ? "/" : std::string(to_text(read_file(*entry, work)));
            if (with_permissions) content += std::format(" {:o}", static_cast<int>(entry->status().permissions()));
        }
    }
    return tree;
}

std::vector<std::string> described(const std::vector<FileChange>& changes) {
    constexpr std::array kinds{"create ", "modify ", "rename ", "remove "};
    std::vector<std::string> lines;
    lines.reserve(changes.size());
    for (const FileChange& change : changes) {
        lines.push_back(kinds.at(static_cast<std::size_t>(change.kind)) + change.old_name.text() +
                        (change.old_name.empty() ? "" : " ") + change.name.text() + (change.is_folder ? "/" : ""));
    }
    return lines;
}

void EditFixture::reset() const {
    fs::remove_all(project);
    fs::create_directory(project);
}

void EditFixture::apply(const std::function<void(Edit&)>& stage, std::string title) {
    Edit another(project, std::move(title));
    stage(another);
    another.apply(work);
}

}  // namespace tw::test
