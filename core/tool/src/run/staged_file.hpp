#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <tickwork/platform/files.hpp>

namespace tw {

/// An output on its way to its name. A small one stays in memory until it is known to be needed.
/// Unless it was moved into place, its temporary file dies with it.
class StagedFile final : public Sink {
public:
    /// `name` is relative to `output`. `temporary` is a free path, best on the same file system.
    StagedFile(const std::filesystem::path& output, Name name, std::filesystem::path temporary, Work& work);
    ~StagedFile() override;

    using Sink::write;
    void write(Bytes bytes) override;
    void overwrite(std::uint64_t offset, Bytes bytes) override;
    [[nodiscard]] std::uint64_t size() const override;
    /// Ends the writing.
    void finish();
    /// In place of writing: takes over a file that is complete.
    void finish_from(const std::filesystem::path& file);

    [[nodiscard]] const Name& name() const { return name_; }
    [[nodiscard]] const std::filesystem::path& target() const { return target_; }
    [[nodiscard]] const Digest& digest() const { return content_.digest; }
    [[nodiscard]] std::vector<std::uint8_t> read(Work& work) const;
    /// Whether this is longer than that content, and begins with it.
    [[nodiscard]] bool continues(const Fingerprint& start, Work& work) const;

    /// Puts it on the disk, and gives the stamp that it will have under its name.
    Stamp store();
    /// Replaces whatever has its name, in one step. It must be stored.
    void move_into_place();
    /// Moves it to its name if that is free, or else beside it, and gives where it is now.
    std::filesystem::path keep_aside();

private:
    void spill();
    void read_back();

    Name name_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    Work* work_;  ///< Only until the writing ends.
    std::vector<std::uint8_t> buffer_;
    std::optional<FileSink> file_;
    Fingerprint content_;
    bool is_on_disk_ = false;
};

}  // namespace tw
