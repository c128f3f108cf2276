#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/coro/coro.hpp>
#include <tickwork/tool/finding.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

class Survey;

/// One unit of a batch, as its tool's coroutine sees it: usually one file in and one file out.
/// An exception that leaves the coroutine fails this item alone, and its message is the cause.
/// Members that return a task belong to the coroutine; the others may also be called from inside a stage.
class Item {
public:
    struct Context;
    explicit Item(Context& context) : context_(context) {}

    /// The full path of the first input, and of them all.
    [[nodiscard]] const std::filesystem::path& input() const;
    [[nodiscard]] std::span<const std::filesystem::path> inputs() const;
    /// IN, or the folder that holds it if it is a file.
    [[nodiscard]] const std::filesystem::path& input_folder() const;
    /// What relative paths in the settings start from: a recipe's folder, or else the current one.
    [[nodiscard]] const std::filesystem::path& working_folder() const;

    /// Runs `function(Work&)` on a worker, under `name` in the item's row, with the work's progress as its bar.
    /// A plain value comes back as it is. One that owns memory comes back as a `Held`, so that a worker frees it:
    /// pass that on as it is, or reach in with `*` and `->`.
    template <class F>
    auto stage(std::string name, F function) {
        static_assert(std::is_invocable_v<F&, Work&>, "a stage's function takes the work: write [&](tw::Work& work)");
        if constexpr (std::is_invocable_v<F&, Work&>) {
            using Result = std::invoke_result_t<F&, Work&>;
            static_assert(
                !requires { typename Result::promise_type; },
                "a stage runs on a worker, so it can't be a coroutine: co_await it");
            return run_stage<Result>(std::move(name), std::move(function));
        } else {
            return Task<>();
        }
    }

    /// Writes the input's mirror under OUT, with this extension in place of its own, on a worker.
    /// An item's outputs appear, whole, once its coroutine has ended well; until then the previous ones stay.
    /// Writing the same name again replaces what the item wrote before.
    Task<> write(std::string extension, std::function<void(Sink&)> writer);
    Task<> write(std::string extension, std::function<void(Sink&, Work&)> writer);
    /// As `write`, for a name relative to OUT.
    Task<> write_as(std::string name, std::function<void(Sink&, Work&)> writer);
    /// What `write_as` turns a name into, under the step's `rename`. Use it where one output names another.
    [[nodiscard]] std::string output_name(std::string name) const;
    /// Writes a file that other items may write too, such as a texture of several models. Call it in a stage.
    /// It goes in `folder` under OUT, and is named for its content, whatever the step's `rename`. It stays while any
    /// item has it. Returns its path from the folder of the input's mirror, such as "../textures/0123456789abcdef.png".
    [[nodiscard]] std::string write_shared(std::string_view folder, std::string_view extension, Bytes content,
                                           Work& work);

    /// Adds to the estimate of `ToolOf::memory`, for a need that shows only once an input is read, and waits until the
    /// sum is free. A live preview fails instead if that is more than all of the allowance.
    Task<> add_memory(std::uint64_t bytes);

    /// A path with this extension for a child process to write to. It is removed when the item ends.
    Task<std::filesystem::path> scratch_file(std::string extension);
    /// As `write`, for a scratch file that already holds the output. It is moved, not copied.
    /// Given the scratch file's folder, it keeps every file in that, under its name beside the input's mirror.
    Task<> keep(std::filesystem::path scratch);

    /// Says that the outputs also depend on this file or folder, or on its absence. Call it before reading it.
    /// A relative path starts at `working_folder`, wherever that is in a later run.
    void depends_on(const std::filesystem::path& file);
    /// As `depends_on`, for the program that a command's first word means, in any later run too.
    void depends_on_program(const std::string& word);
    /// Gives the survey that the tool declared, and makes the outputs depend on what it says of the inputs. Call it
    /// once, in a stage.
    [[nodiscard]] Survey& survey(Work& work);

    /// Adds one of the tool's own details to the report, such as "role".
    void detail(std::string name, Value value);
    /// Adds a sentence to the item's message: something that was done which the user should know of.
    void note(std::string text);
    void add(Finding finding);
    /// Adds to the item's log, such as a program's output.
    void log(std::string_view text);
    /// Marks the item as skipped, for this reason, and its earlier outputs as stale. Return from the coroutine next.
    void skip(std::string reason);

private:
    Task<> run_on_worker(std::string name, std::function<void(Work&)> function);
    [[nodiscard]] const Workers& workers() const;

    template <class T>
    using Kept = std::conditional_t<std::is_void_v<T> || std::is_trivially_destructible_v<T>, T, Held<T>>;

    template <class T, class F>
    Task<Kept<T>> run_stage(std::string name, F function) {
        if constexpr (std::is_void_v<T>) {
            co_await run_on_worker(std::move(name), std::ref(function));
        } else {
            std::optional<Kept<T>> result;
            co_await run_on_worker(std::move(name), [&](Work& work) {
                if constexpr (std::is_same_v<Kept<T>, T>) {
                    result.emplace(function(work));
                } else {
                    result.emplace(workers(), function(work));
                }
            });
            co_return std::move(*result);
        }
    }

    Context& context_;
};

}  // namespace tw
