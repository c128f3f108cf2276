#include "run/delivery.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "records/shared_file.hpp"

namespace tw {
namespace {

/// The system writes a file to the disk in pages of this size, or of a multiple.
constexpr std::uint64_t page_size = 4096;

/// A power cut leaves an output's first pages or none, and may take its record too. Replacing those loses no byte.
bool is_cut_short(const Fingerprint& there, const StagedFile& file, Work& work) {
    return there.stamp.size % page_size == 0 && file.continues(there, work);
}

class Deliverer {
public:
    Deliverer(Plan& plan, ItemId id, Work& work)
        : plan_(plan),
          id_(id),
          step_(plan.steps()[id.step]),
          item_(step_.items[id.item]),
          folder_(*step_.output),
          earlier_(folder_.records().find(step_.key_of(item_))),
          work_(work) {
        if (!earlier_) return;
        for (const OutputRecord& output : earlier_->outputs) earlier_outputs_.emplace(output.name.text(), &output);
    }

    std::optional<std::string> deliver(Delivery& delivery, bool overwrite) {
        Record record = delivery.record;
        record.key = step_.key_of(item_);
        record.setup = item_.settings->setup.id;
        record.recipes.emplace();
        if (is_same_origin()) record.recipes = earlier_->recipes;
        plan_.authorship().sign(folder_, record);
        for (const auto& file : delivery.files) claim(*file);

        std::vector<StagedFile*> moves;
        for (const auto& file : delivery.files) {
            OutputRecord& output = record.outputs.emplace_back(file->name());
            const std::optional<Fingerprint> there = existing(file->name());
            if (there && there->digest == file->digest()) {
                output.content = {there->stamp.lasting(), there->digest};
                continue;
            }
            if (there) {
                auto objection = why_not_ours(*file, *there);
                if (objection && !overwrite) return objection;
                if (!objection) output.previous = there->digest;
            }
            output.content = {file->store(), file->digest()};
            moves.push_back(file.get());
        }

        // Shared files are moved first, as they were written, but are listed last.
        std::ranges::stable_partition(record.outputs, [](const OutputRecord& output) {
            return !is_shared_file(output.name, output.content.digest);
        });

        // The records go first: wherever a kill falls after them, the next run knows every file here as its own.
        std::vector<Record> records;
        if (std::optional<Record> extras = left_behind(record)) records.push_back(std::move(*extras));
        records.push_back(std::move(record));
        folder_.records().change(records, {}, std::array{&item_.settings->setup});
        for (StagedFile* file : moves) file->move_into_place();
        if (records.size() > 1 && is_same_origin()) remove_extras(records.front());
        return std::nullopt;
    }

private:
    /// Whether the record that it replaces is from this tool and this input folder.
    [[nodiscard]] bool is_same_origin() const {
        const Setup* setup = earlier_ ? folder_.records().setup(earlier_->setup) : nullptr;
        return setup != nullptr && setup->has_origin_of(item_.settings->setup);
    }

    /// The plan has settled the outputs that it names. This settles the rest.
    void claim(const StagedFile& file) const {
        if (std::ranges::count(item_.outputs, file.name()) > 0) return;
        const std::string cause =
            plan_.with_owners([&](Owners& owners) { return owners.claim(id_, file.name(), file.digest()); });
        if (!cause.empty()) throw std::runtime_error(cause);
    }

    /// What has the output's name now. Throws if that may not be replaced even with a yes.
    [[nodiscard]] std::optional<Fingerprint> existing(const Name& output) const {
        const FileKind kind = folder_.files().status(output).kind;
        if (kind == FileKind::absent || kind == FileKind::unreachable) return std::nullopt;
        if (kind != FileKind::file)
            throw FileError(path_of(folder_.name() / output), "is in the way, and is not a file");
        return folder_.files().fingerprint(output, work_);
    }

    std::optional<std::string> why_not_ours(const StagedFile& file, const Fingerprint& there) const {
        const std::string& output = file.name().text();
        bool is_recorded = false;
        bool may_replace = false;
        std::optional<Name> rival;
        const auto judge = [&](OutputFolder& folder, const Record& writer, const OutputRecord& written) {
            is_recorded = true;
            if (!written.knows(there.digest)) return;
            refuse_if_idle_items(folder, writer, written, file.name());
            rival = rival_input(folder, writer, file.name());
            may_replace = may_replace || !rival;
        };
        // Most often it is this item's own, which spares a search of all records.
        if (const auto own = earlier_outputs_.find(output); own != earlier_outputs_.end())
            judge(folder_, *earlier_, *own->second);
        if (!may_replace) plan_.visit_writers(folder_.name() / file.name(), judge);

        if (may_replace) return std::nullopt;
        if (rival) return output + " is the output of " + rival->text();
        if (is_cut_short(there, file, work_)) return std::nullopt;
        return output +
               (is_recorded ? " was edited after Tickwork wrote it" : " exists and was not written by Tickwork");
    }

    [[nodiscard]] bool is_own(const OutputFolder& folder, const Record& writer) const {
        return &folder == &folder_ && earlier_ && writer.key == earlier_->key;
    }

    void refuse_if_idle_items(const OutputFolder& folder, const Record& writer, const OutputRecord& written,
                              const Name& output) const {
        if (is_own(folder, writer) || writer.state == RecordState::abandoned) return;
        const std::string cause = plan_.with_owners(
            [&](Owners& owners) { return owners.clash_with_idle(id_, output, folder, writer.key, written.name); });
        if (!cause.empty()) throw std::runtime_error(cause);
    }

    /// For a file that is as Tickwork wrote it: another input, outside this plan, that it still stands for.
    std::optional<Name> rival_input(OutputFolder& folder, const Record& writer, const Name& output) const {
        const Setup* setup = folder.records().setup(writer.setup);
        if (setup == nullptr || plan_.authorship().is_the_recipes(folder, writer)) return std::nullopt;
        // A tool may share out the same folder's files among its items in another way from run to run.
        const bool is_side_file = std::ranges::count(item_.outputs, output) == 0 && step_.request.only.empty();
        const bool may_move = step_.request.tool->plan || is_side_file;
        if (may_move && &folder == &folder_ && setup->has_origin_of(item_.settings->setup)) return std::nullopt;

        const Name source = name_of(tidy(folder.files().path() / path_of(setup->source)));
        for (const InputRecord& input : writer.inputs) {
            Name theirs = source / input.name;
            if (status_of(theirs).kind != FileKind::file) continue;
            const auto is_it = [&](const Name& ours) { return step_.paths.input_folder / ours == theirs; };
            if (std::ranges::any_of(item_.inputs, is_it)) break;
            return theirs;
        }
        return std::nullopt;
    }

    /// A record of the outputs that only the replaced record names, so that they stay known as stale ones.
    [[nodiscard]] std::optional<Record> left_behind(const Record& record) const {
        auto unwritten = earlier_outputs_;
        for (const OutputRecord& output : record.outputs) unwritten.erase(output.name.text());
        if (unwritten.empty()) return std::nullopt;
        Record extras{.setup = earlier_->setup,
                      .state = RecordState::abandoned,
                      .inputs = earlier_->inputs,
                      .recipes = earlier_->recipes};
        std::uint64_t hash = 0;
        for (const auto& [name, output] : unwritten) {
            hash = hash_of(name, hash);
            extras.outputs.push_back(*output);
        }
        extras.key = std::string(Record::left_behind_mark) + std::to_string(hash);
        return extras;
    }

    /// Removes what this very item no longer writes, such as an atlas's last page, unless another may want it.
    void remove_extras(Record& extras) const {
        const auto remove = [&](const OutputRecord& output) {
            // An output whose record is lost may name it too.
            if (is_shared_file(output.name, output.content.digest)) return false;
            std::size_t writers = 0;
            folder_.records().visit_writers(output.name, [&](auto&&...) { ++writers; });
            if (writers > 1 || !folder_.is_unedited(output, work_)) return false;
            const bool is_planned = std::ranges::count(item_.outputs, output.name) > 0;
            return plan_.with_owners([&](Owners& owners) {
                if (!is_planned && owners.is_claimed(id_.step, output.name)) return false;
                folder_.remove(output.name);
                return true;
            });
        };
        std::erase_if(extras.outputs, remove);
        if (extras.outputs.empty()) return folder_.records().change({}, {&extras.key, 1});
        folder_.records().change({&extras, 1});
    }

    Plan& plan_;
    ItemId id_;
    const PlanStep& step_;
    const PlanItem& item_;
    OutputFolder& folder_;
    std::optional<Record> earlier_;
    std::map<std::string_view, const OutputRecord*> earlier_outputs_;
    Work& work_;
};

}  // namespace

std::optional<std::string> deliver(Plan& plan, ItemId id, Delivery& delivery, bool overwrite, Work& work) {
    return Deliverer(plan, id, work).deliver(delivery, overwrite);
}

void record_skip(Plan& plan, ItemId id) {
    const PlanStep& step = plan.steps()[id.step];
    const PlanItem& item = step.items[id.item];
    Records& records = step.output->records();
    Record record =
        records.find(step.key_of(item)).value_or(Record{.key = step.key_of(item), .setup = item.settings->setup.id});
    if (std::exchange(record.state, RecordState::abandoned) == RecordState::abandoned) return;
    plan.authorship().sign(*step.output, record);
    records.change({&record, 1}, {}, std::array{&item.settings->setup});
}

}  // namespace tw
