#include "run/dependencies.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <stdexcept>

#include <tickwork/platform/process.hpp>
#include <tickwork/platform/whole_file.hpp>
#include <tickwork/tool/made_files.hpp>
#include <tickwork/tool/walk.hpp>

#include "records/output_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view from_working_folder = "./";
constexpr std::string_view on_search_path = "//";

}  // namespace

Name Dependencies::name_of_file(const fs::path& file) const {
    if (file.is_relative()) return std::string(from_working_folder) + name_of(file).text();
    // What shares no folder with the input, such as /usr/bin/blender, stays where it is when the project moves.
    const fs::path normal = file.lexically_normal();
    const auto apart = std::ranges::mismatch(normal, input_.path()).in1;
    return name_of(std::distance(normal.begin(), apart) > 1 ? normal.lexically_relative(input_.path()) : normal);
}

Name Dependencies::name_of_program(const std::string& word) const {
    return fs::path(word).has_parent_path() ? name_of_file(word) : Name(std::string(on_search_path) + word);
}

Dependencies::Seen& Dependencies::seen(const Name& name) {
    const auto [entry, is_new] = seen_.try_emplace(name);
    if (!is_new) return entry->second;
    const std::string& text = name.text();
    Name& file = entry->second.file;
    if (text.starts_with(on_search_path)) {
        file = name_of(find_program(text.substr(on_search_path.size()), path_of(paths_.working_folder)));
    } else if (text.starts_with(from_working_folder)) {
        file = paths_.working_folder.joined(text.substr(from_working_folder.size()));
    } else {
        file = name_of(tidy(input_.path() / path_of(name)));
    }
    if (on_first_read_ && !file.empty()) on_first_read_(file);
    return entry->second;
}

Fingerprint Dependencies::content_of_folder(const Name& folder, Work& work) const {
    std::vector<std::string> lines;
    const auto on_folder = [&](const Name& name, const Name& real) {
        if (real == paths_.output) return false;
        if (on_first_read_) on_first_read_(real);
        lines.push_back(name.text() + "/\n");
        return true;
    };
    const auto on_file = [&](const Name& name) {
        const Stamp stamp = status_of(folder / name).stamp;
        lines.push_back(std::format("{}\n{} {}\n", name.text(), stamp.size, stamp.modified));
        return true;
    };
    walk(path_of(folder), {on_folder, on_file}, work);
    std::ranges::sort(lines);
    Hasher hasher;
    for (const std::string& line : lines) hasher.add(to_bytes(line));
    return {.digest = hasher.digest()};
}

Fingerprint Dependencies::current(const Name& name, const Fingerprint& known, Work& work) {
    std::unique_lock lock(mutex_);
    Seen& entry = seen(name);
    if (!entry.is_folder && !entry.file.empty() && entry.content.digest == Digest() &&
        status_of(entry.file).kind == FileKind::folder) {
        entry.content = content_of_folder(entry.file, work);
        entry.is_folder = true;
    }
    if (entry.is_folder) return entry.content;
    const Fingerprint last = entry.content.digest == Digest() ? known : entry.content;
    lock.unlock();
    const Fingerprint now = input_.content(entry.file, last, work);
    lock.lock();
    return entry.content = now;
}

Name Dependencies::locate(const Name& name) {
    const std::scoped_lock lock(mutex_);
    return seen(name).file;
}

std::string Dependencies::describe(const Name& name) {
    const Name file = locate(name);
    return file.empty() ? std::string(name.leaf()) : name_of_file(path_of(file)).text();
}

fs::path SurveyDependency::memo_file() const {
    // Steps that share an output folder each have their own.
    const fs::path source = path_of(paths_.input_folder).lexically_relative(path_of(paths_.output));
    const std::uint64_t id = hash_of(name_of(source).text(), hash_of(tool_.info.name));
    return path_of(paths_.output) / own_folder_name / std::format("{}{:016x}", memo_prefix, id);
}

std::string SurveyDependency::checksum_of(std::string_view memo) const {
    return std::format("{:016x}", hash_of(memo, tool_.info.version));
}

std::string SurveyDependency::read_memo() const {
    try {
        Work work;
        const std::vector<std::uint8_t> bytes = read_file(memo_file(), work);
        const std::string_view text = to_text(bytes);
        const std::string_view memo = text.substr(std::min(text.size(), checksum_of("").size()));
        return std::string(text.starts_with(checksum_of(memo)) ? memo : "");
    } catch (const FileError&) {
        return {};
    }
}

void SurveyDependency::save_memo() {
    const std::string memo = survey_ ? survey_->memo() : "";
    if (memo.empty() || memo == memo_) return;
    try {
        write_whole_file(memo_file(), checksum_of(memo) + memo);
    } catch (const FileError&) {
        return;  // The next run only takes longer.
    }
}

Survey& SurveyDependency::survey() {
    if (!tool_.survey.start) throw std::logic_error("a tool whose items use a survey must declare survey()");
    if (has_started_) return *survey_;
    std::call_once(started_, [&] {
        if (!paths_.output.empty()) memo_ = read_memo();
        context_.memo = memo_;
        context_.input_folder = paths_.given_folder.empty() ? paths_.input_folder : paths_.given_folder;
        if (!context_.made_files) context_.made_files = std::make_shared<MadeFiles>();
        survey_ = tool_.survey.start(context_);
        has_started_ = true;
    });
    return *survey_;
}

Fingerprint SurveyDependency::current(std::span<const Name> inputs, const Fingerprint& known, Work& work) {
    if (!tool_.survey.start) return {};
    Survey& started = survey();
    const auto last = static_cast<std::uint64_t>(inputs.size() == 1 ? known.stamp.changed : 0);
    std::uint64_t signature = 0;
    for (const Name& input : inputs) {
        constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
        const std::uint64_t own = started.signature(input, last, work);
        signature = own == 0 ? 0 : signature * odd_multiplier + own;
        if (own == 0) break;
    }
    const Stamp stamp{.changed = static_cast<std::int64_t>(signature)};
    if (signature != 0 && stamp == known.stamp) return known;
    if (inputs.size() == 1) return {stamp, started.digest(inputs.front(), work)};
    Hasher all;
    for (const Name& input : inputs) all.add(to_bytes(started.digest(input, work).hex()));
    return {stamp, all.digest()};
}

}  // namespace tw
