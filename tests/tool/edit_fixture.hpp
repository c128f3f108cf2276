#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/edit_history.hpp>

#include "support/temp_folder.hpp"

namespace tw::test {

/// Each file's content by its name, without `.tickwork`. A folder has "/", and a link "-> target".
using Tree = std::map<std::string, std::string>;

[[nodiscard]] Tree tree_of(const std::filesystem::path& folder, bool with_permissions = false);

/// "create a", "rename a b", "remove folder/".
[[nodiscard]] std::vector<std::string> described(const std::vector<FileChange>& changes);

/// While it lives, `hook` runs before each system call with which this thread changes the disk, and gets its name.
/// If it returns an `errno`, the call fails with that. Syncs are not carried out, as no test cuts the power.
class DiskCalls {
public:
    explicit DiskCalls(std::function<int(std::string_view call)> hook = [](std::string_view) { return 0; });
    DiskCalls(const DiskCalls&) = delete;
    DiskCalls& operator=(const DiskCalls&) = delete;
    ~DiskCalls();

    /// What a call returns if it isn't to be carried out.
    [[nodiscard]] static std::optional<int> intercept(std::string_view call);

private:
    std::function<int(std::string_view)> hook_;
    DiskCalls* outer_;
};

/// Runs `body` in a child process that gets SIGKILL at its disk call of that index. Returns false if it ended first.
bool run_until_killed(int call_index, const std::function<void()>& body);

template <class Error = FileError>
auto fails_with(const std::string& text) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

class EditFixture : public testing::Test {
protected:
    EditFixture() { std::filesystem::create_directory(project); }

    void put(const std::string& name, std::string_view content) const { folder.write("project/" + name, content); }
    [[nodiscard]] std::string get(const std::string& name) const { return folder.read("project/" + name); }
    [[nodiscard]] Tree tree() const { return tree_of(project); }
    /// Empties the project, with its history.
    void reset() const;
    void apply(const std::function<void(Edit&)>& stage, std::string title = "Test");

    DiskCalls without_syncs;
    TempFolder folder;
    std::filesystem::path project = folder / "project";
    std::filesystem::path history = project / ".tickwork/edits";
    Edit edit{project, "Test"};
    Work work;
};

}  // namespace tw::test
