#include <tickwork/tool/batch.hpp>

#include <cassert>

#include <tickwork/base/text.hpp>

#include "run/batch_writer.hpp"

namespace tw {
namespace {

constexpr std::size_t slot(ItemStatus status) { return static_cast<std::size_t>(status); }

}  // namespace

std::string_view to_string(ItemStatus status) {
    constexpr std::array names{"pending", "done", "fresh", "skipped", "failed", "cancelled"};
    return names[slot(status)];
}

const BatchRequest& Batch::request() const { return request_; }
const BuildRequest& Batch::build() const { return *build_; }
std::size_t Batch::step() const { return step_; }
const std::filesystem::path& Batch::input_folder() const { return input_folder_; }
std::size_t Batch::size() const { return items_.size(); }
std::size_t Batch::count(ItemStatus status) const { return counts_[slot(status)]; }
std::span<const std::size_t> Batch::with_status(ItemStatus status) const { return with_status_[slot(status)]; }
std::span<const std::size_t> Batch::with_findings() const { return with_findings_; }
const std::vector<Summary>& Batch::summaries() const { return summaries_; }
const std::vector<BatchNote>& Batch::notes() const { return notes_; }
const std::vector<std::string>& Batch::pruned() const { return pruned_; }
State Batch::state() const { return state_; }
const std::string& Batch::error() const { return error_; }

bool Batch::replaces(const Batch& earlier) const {
    return &earlier != this && earlier.build_ == build_ && (earlier.revision_ != revision_ || earlier.step_ == step_);
}

const ItemResult& Batch::item(std::size_t index) const {
    ItemResult& result = items_[index];
    if (state_ != State::running && result.status == ItemStatus::pending) result.status = ItemStatus::cancelled;
    return result;
}

std::string Batch::tally() const {
    if (state_ == State::failed) return error_;
    std::string text;
    const auto add_count = [&](std::size_t number, std::string_view word) {
        if (number > 0) text += (text.empty() ? "" : ", ") + with_commas(number) + " " + std::string(word);
    };
    const bool dry = request_.run.dry_run;
    add_count(count(ItemStatus::done), "done");
    add_count(count(ItemStatus::fresh), "fresh");
    add_count(count(ItemStatus::skipped), dry ? "to build" : "skipped");
    add_count(count(ItemStatus::failed), "failed");
    add_count(count(ItemStatus::cancelled), "cancelled");
    add_count(pruned_.size(), dry ? "to prune" : "pruned");
    add_count(count(ItemStatus::pending), "to go");
    if (!text.empty()) return text;
    return state_ == State::done ? "no matching files" : "no files yet";
}

void Batch::add(std::size_t index, Finding finding) {
    if (finding.severity == Finding::Severity::error) fail(index, finding.message);
    if (items_[index].findings.empty()) with_findings_.push_back(index);
    items_[index].findings.push_back(std::move(finding));
}

void Batch::fail(std::size_t index, std::string cause) {
    if (items_[index].status == ItemStatus::failed) return;
    items_[index].message = std::move(cause);
    set_status(index, ItemStatus::failed);
}

void Batch::add(Summary summary) { summaries_.push_back(std::move(summary)); }

void Batch::enter(std::size_t index) {
    ++counts_[slot(items_[index].status)];
    with_status_[slot(items_[index].status)].push_back(index);
}

void Batch::set_status(std::size_t index, ItemStatus status) {
    --counts_[slot(items_[index].status)];
    items_[index].status = status;
    enter(index);
}

BatchWriter::BatchWriter(const Workers& workers, BatchRequest request, std::shared_ptr<const BuildRequest> build,
                         std::size_t revision, std::size_t step)
    : batch_(new Batch, [workers](Batch* batch) { workers.dispose(std::unique_ptr<Batch>(batch)); }) {
    batch_->input_folder_ = request.input;
    batch_->request_ = std::move(request);
    batch_->build_ = std::move(build);
    batch_->revision_ = revision;
    batch_->step_ = step;
}

void BatchWriter::append(ItemResult result) const {
    if (!result.findings.empty()) batch_->with_findings_.push_back(batch_->items_.size());
    batch_->items_.push_back(std::move(result));
    batch_->enter(batch_->items_.size() - 1);
}

void BatchWriter::settle(std::size_t index, ItemResult result) const {
    assert(batch_->items_[index].status == ItemStatus::pending &&
           "an item is settled once: use fail() to change a result");
    if (!result.findings.empty()) batch_->with_findings_.push_back(index);
    --batch_->counts_[slot(ItemStatus::pending)];
    batch_->items_[index] = std::move(result);
    batch_->enter(index);
}

void BatchWriter::end(State state, std::string error) const {
    batch_->state_ = state;
    batch_->error_ = std::move(error);
    if (batch_->count(ItemStatus::pending) == 0) return;

    // Touching 100,000 items would take most of a frame, so this works from the lists, and `item` marks each later.
    std::vector<bool> is_settled(batch_->items_.size());
    for (std::size_t list = 0; list < Batch::statuses; ++list) {
        if (list == slot(ItemStatus::pending)) continue;
        for (const std::size_t index : batch_->with_status_[list]) is_settled[index] = true;
    }
    auto& cancelled = batch_->with_status_[slot(ItemStatus::cancelled)];
    cancelled.reserve(cancelled.size() + batch_->count(ItemStatus::pending));
    for (const std::size_t index : batch_->with_status(ItemStatus::pending)) {
        if (!is_settled[index]) cancelled.push_back(index);
    }
    batch_->counts_[slot(ItemStatus::cancelled)] += std::exchange(batch_->counts_[slot(ItemStatus::pending)], 0);
}

}  // namespace tw
