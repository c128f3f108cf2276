#pragma once

#include <memory>
#include <string>
#include <utility>

#include <tickwork/tool/batch.hpp>

namespace tw {

/// The engine's side of a batch, which tools and panels only read.
class BatchWriter {
public:
    /// Makes a batch that a worker will free.
    BatchWriter(const Workers& workers, BatchRequest request, std::shared_ptr<const BuildRequest> build,
                std::size_t revision, std::size_t step);

    [[nodiscard]] const std::shared_ptr<Batch>& batch() const { return batch_; }

    void set_input_folder(std::filesystem::path folder) const { batch_->input_folder_ = std::move(folder); }
    void add_note(BatchNote note) const { batch_->notes_.push_back(std::move(note)); }
    void set_pruned(std::vector<std::string> outputs) const { batch_->pruned_ = std::move(outputs); }
    void append(ItemResult result) const;
    /// Gives a pending item its result.
    void settle(std::size_t index, ItemResult result) const;
    /// Items that are still pending become cancelled.
    void end(State state, std::string error = {}) const;

private:
    std::shared_ptr<Batch> batch_;
};

}  // namespace tw
