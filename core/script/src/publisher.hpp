#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "listing.hpp"

namespace tw::script {

/// Keeps the host's tools and commands in step with what the scripts declare.
/// One whose script hasn't changed stays the same object, so that forms and watches see no change.
class Publisher {
public:
    Publisher(Registry& tools, Commands& commands, std::shared_ptr<Pool> pool)
        : tools_(tools), commands_(commands), pool_(std::move(pool)) {}

    /// `listings` has one for each of `files`, which may be null, and they come in the order of their owners.
    /// It fills in each file's entries and mistakes.
    void publish(std::span<ScriptFile> files, std::span<const std::shared_ptr<const Listing>> listings,
                 const std::filesystem::path& project);

    [[nodiscard]] const std::vector<std::shared_ptr<ScriptPanel>>& panels() const { return panels_; }

private:
    struct Published {
        std::shared_ptr<const Listing> listing;
        const Declared* declared = nullptr;
        std::shared_ptr<ScriptPanel> panel;
    };

    void withdraw(const Published& published);
    /// Throws `std::logic_error`.
    void add(Published& published);

    Registry& tools_;
    Commands& commands_;
    std::shared_ptr<Pool> pool_;
    std::filesystem::path project_;
    std::map<std::string, Published> published_;
    std::vector<std::shared_ptr<ScriptPanel>> panels_;
};

}  // namespace tw::script
