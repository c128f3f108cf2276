#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include <tickwork/tool/tool.hpp>

#include "plan/steps.hpp"

namespace tw {

/// The files that a step's items depend on besides their inputs. Many share one, so each is read once.
/// Any worker may call any member.
///
/// A record names each as the tool did, so that a later run looks where the tool would:
/// "./x" from the working folder, "//x" on the search path for programs, and any other from the input folder.
class Dependencies {
public:
    /// `on_first_read` may be empty. It gets the full name.
    Dependencies(const BatchPaths& paths, const Folder& input, std::function<void(const Name&)> on_first_read)
        : paths_(paths), input_(input), on_first_read_(std::move(on_first_read)) {}

    [[nodiscard]] Name name_of_file(const std::filesystem::path& file) const;
    [[nodiscard]] Name name_of_program(const std::string& word) const;

    /// The file's content now; all zeros if it is absent or unreadable. It is read unless it still matches `known`.
    /// A folder goes by the names, sizes and times of all in it, as they were when it was first asked for.
    [[nodiscard]] Fingerprint current(const Name& name, const Fingerprint& known, Work& work);
    /// Its full name. A program that can't be found has none.
    [[nodiscard]] Name locate(const Name& name);
    /// For a message.
    [[nodiscard]] std::string describe(const Name& name);

private:
    struct Seen {
        Name file;
        Fingerprint content;
        bool is_folder = false;
    };

    Seen& seen(const Name& name);
    [[nodiscard]] Fingerprint content_of_folder(const Name& folder, Work& work) const;

    const BatchPaths& paths_;
    const Folder& input_;
    std::function<void(const Name&)> on_first_read_;
    std::mutex mutex_;
    std::map<Name, Seen> seen_;
};

/// A step's survey, as a dependency of its items. Its fingerprint has the signature for a stamp.
/// Any worker may call any member.
class SurveyDependency {
public:
    /// What a record calls it. No file or program has this name.
    static constexpr std::string_view name = "///survey";

    /// It fills in the context's folder and memo, and its `made_files` if that is null.
    SurveyDependency(const Tool& tool, const BatchPaths& paths, SurveyContext context)
        : tool_(tool), paths_(paths), context_(std::move(context)) {}

    /// Starts it, the first time.
    [[nodiscard]] Survey& survey();
    /// What it says now of an item's inputs. The digest is computed unless `known` has the same signature.
    [[nodiscard]] Fingerprint current(std::span<const Name> inputs, const Fingerprint& known, Work& work);

    /// Keeps its memo beside the records, if that has changed and can be written.
    void save_memo();

private:
    [[nodiscard]] std::filesystem::path memo_file() const;
    /// What the file starts with, so that a damaged memo, or another version's, isn't used.
    [[nodiscard]] std::string checksum_of(std::string_view memo) const;
    [[nodiscard]] std::string read_memo() const;

    const Tool& tool_;
    const BatchPaths& paths_;
    SurveyContext context_;
    std::string memo_;
    std::once_flag started_;
    std::atomic<bool> has_started_ = false;  ///< Quicker to ask than the flag.
    std::unique_ptr<Survey> survey_;
};

}  // namespace tw
