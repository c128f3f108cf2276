#include "audit_across.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <unordered_map>
#include <utility>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw {
namespace {

/// What is needed of one item, for a worker: a batch belongs to the runner's thread.
struct File {
    std::string name;
    std::string hash;
    std::int64_t disk_bytes = 0;
    std::int64_t gpu_bytes = 0;
    std::int64_t wasted_bytes = 0;
    bool is_unchecked = false;
    std::vector<Finding> findings;
};

template <class T>
T detail_of(const ItemResult& item, std::string_view name) {
    for (const auto& [key, value] : item.details) {
        if (key == name) return std::get<T>(value);
    }
    return {};
}

/// "a", "a/b" and "a/b/c.png".
std::vector<std::string_view> prefixes(std::string_view name) {
    std::vector<std::string_view> all;
    for (std::size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
        all.push_back(name.substr(0, end));
    }
    all.push_back(name);
    return all;
}

void find_duplicates(std::vector<File>& files, Work& work) {
    std::unordered_map<std::string_view, const File*> firsts;
    for (File& file : files) {
        work.check();
        if (file.hash.empty() || file.disk_bytes == 0) continue;
        const auto [first, is_first] = firsts.try_emplace(file.hash, &file);
        if (is_first) continue;
        file.wasted_bytes = file.disk_bytes;
        file.findings.push_back({.kind = "duplicate",
                                 .message = std::format("is the same as {}, and wastes {}", first->second->name,
                                                        size_text(file.disk_bytes))});
    }
}

/// Folders count too. A clash is reported once for each spelling, on the first file that has it.
void find_case_clashes(std::vector<File>& files, Work& work) {
    using Spellings = std::map<std::string_view, File*>;
    std::map<std::string, Spellings> names;
    for (File& file : files) {
        work.check();
        for (const std::string_view prefix : prefixes(file.name)) names[fold_case(prefix)].try_emplace(prefix, &file);
    }
    for (const auto& [folded, spellings] : names) {
        if (spellings.size() == 1) continue;
        const std::string_view first = spellings.begin()->first;
        for (const auto& [spelling, file] : spellings) {
            const std::string_view other = spelling == first ? spellings.rbegin()->first : first;
            file->findings.push_back({.severity = Finding::Severity::error,
                                      .kind = "case",
                                      .message = std::format("{} and {} differ only in case", spelling, other)});
        }
    }
}

Summary total_by_folder(const std::vector<File>& files, Work& work) {
    struct Total {
        std::int64_t files = 0, disk_bytes = 0, gpu_bytes = 0, wasted_bytes = 0;
    };
    std::map<std::string_view, Total> totals;
    for (const File& file : files) {
        work.check();
        std::vector<std::string_view> folders = prefixes(file.name);
        folders.back() = "";
        for (const std::string_view folder : folders) {
            Total& total = totals[folder];
            ++total.files;
            total.disk_bytes += file.disk_bytes;
            total.gpu_bytes += file.gpu_bytes;
            total.wasted_bytes += file.wasted_bytes;
        }
    }
    Summary summary{.title = "Totals by folder",
                    .columns = {"folder", "files", "disk bytes", "GPU bytes", "duplicate bytes"}};
    for (const auto& [folder, total] : totals) {
        summary.rows.push_back({std::string(folder.empty() ? "." : folder), total.files, total.disk_bytes,
                                total.gpu_bytes, total.wasted_bytes});
    }
    return summary;
}

Summary count_unchecked(const std::vector<File>& files, Work& work) {
    std::map<std::string, std::int64_t> counts;
    std::int64_t all = 0;
    for (const File& file : files) {
        work.check();
        if (!file.is_unchecked) continue;
        const std::size_t dot = file.name.find_last_of("./");
        const bool has_extension = dot != std::string::npos && file.name[dot] == '.';
        ++counts[has_extension ? ascii_lower(file.name.substr(dot)) : "none"];
        ++all;
    }
    Summary summary{.title = "Files not looked into", .columns = {"extension", "files"}};
    if (all > 0) summary.rows.push_back({std::string("all"), all});
    for (const auto& [extension, count] : counts) summary.rows.push_back({extension, count});
    return summary;
}

}  // namespace

Task<> audit_across_files(Batch& batch, bool strict) {
    std::vector<File> files;
    files.reserve(batch.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
        const ItemResult& item = batch.item(index);
        files.push_back({.name = item.input,
                         .hash = detail_of<std::string>(item, hash_detail),
                         .disk_bytes = static_cast<std::int64_t>(item.input_size),
                         .gpu_bytes = detail_of<std::int64_t>(item, gpu_detail),
                         .is_unchecked = detail_of<bool>(item, unchecked_detail)});
        co_await slice();
    }
    batch.add(co_await with_work([&](Work& work) {
        find_duplicates(files, work);
        find_case_clashes(files, work);
        return total_by_folder(files, work);
    }));
    Summary unchecked = co_await with_work([&](Work& work) { return count_unchecked(files, work); });
    if (!unchecked.rows.empty()) batch.add(std::move(unchecked));
    for (std::size_t index = 0; index < files.size(); ++index) {
        File file = std::move(files[index]);
        for (Finding& finding : file.findings) batch.add(index, std::move(finding));
        const std::vector<Finding>& findings = batch.item(index).findings;
        if (strict && !findings.empty()) batch.fail(index, findings.front().message);
        co_await slice();
    }
}

}  // namespace tw
