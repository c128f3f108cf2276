#include "records/output_folder.hpp"

#include <system_error>

namespace tw {
namespace {

namespace fs = std::filesystem;

Name records_file_in(const Name& folder) { return folder.joined(own_folder_name).joined("records.db"); }

}  // namespace

bool is_output_name(const Name& name) {
    for (std::string_view rest = name.text();;) {
        const std::string_view part = rest.substr(0, rest.find('/'));
        if (part.empty() || part == "." || part == ".." || part == own_folder_name) return false;
        if (part.size() == rest.size()) return true;
        rest.remove_prefix(part.size() + 1);
    }
}

bool has_records(const Name& folder) { return status_of(records_file_in(folder)).kind == FileKind::file; }

OutputFolder::OutputFolder(Name real, std::shared_ptr<const void> lock)
    : lock_(std::move(lock)),
      name_(std::move(real)),
      files_(path_of(name_)),
      records_(path_of(records_file_in(name_))) {}

void OutputFolder::load_records(Work& work) {
    if (lock_) return records_.load(work);
    if (!std::exchange(has_copy_, true) && has_records(name_)) records_.load_copy(work);
}

Staging& OutputFolder::open_for_writing() {
    const std::scoped_lock lock(mutex_);
    if (staging_) return *staging_;
    const fs::path own = files_.path() / own_folder_name;
    make_folders(own, files_.path());
    records_.open_for_writing();
    Staging::clear_leftovers(own, files_.path());
    return staging_.emplace(own);
}

bool OutputFolder::is_unedited(const OutputRecord& output, Work& work) const {
    if (!is_output_name(output.name) || is_link(name_ / output.name)) return false;
    const Digest digest = files_.content(output.name, {}, work).digest;
    return digest != Digest() && output.knows(digest);
}

void OutputFolder::remove(const Name& output) {
    std::error_code error;
    fs::remove(path_of(name_ / output), error);
    if (error) throw FileError(path_of(name_ / output), "can't be removed: " + error.message());
    for (Name above = output.parent(); !above.empty(); above = above.parent()) {
        // This fails on a folder that still holds something.
        if (is_link(name_ / above) || !fs::remove(path_of(name_ / above), error)) break;
    }
    const std::scoped_lock lock(mutex_);
    removed_.push_back(output);
}

void OutputFolder::forget() {
    staging_.reset();
    records_.discard();
    const fs::path own = files_.path() / own_folder_name;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(own, ignored)) {
        if (name_of(entry.path()).leaf().starts_with(memo_prefix)) fs::remove(entry.path(), ignored);
    }
    // A recipe in this folder keeps its own notes there, so only an empty one goes.
    for (const char* leaf : {"lock", ""}) fs::remove(own / leaf, ignored);
}

}  // namespace tw
