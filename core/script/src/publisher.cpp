#include "publisher.hpp"

#include <format>
#include <ranges>

#include "declare.hpp"

namespace tw::script {
namespace {

using Kind = ScriptEntry::Kind;

/// Tools and commands are subcommands, and so share their names. Panels go by their titles.
std::string key_of(const ScriptEntry& entry) {
    return entry.kind == Kind::panel ? "the panel " + entry.menu : "the name " + entry.name;
}

struct Claim {
    std::size_t file = 0;
    const Declared* declared = nullptr;
};

std::map<std::string, Claim> settle_names(std::span<ScriptFile> files,
                                          std::span<const std::shared_ptr<const Listing>> listings) {
    std::map<std::string, Claim> claims;
    for (std::size_t index = 0; index < files.size(); ++index) {
        ScriptFile& file = files[index];
        file.mistakes = listings[index] ? listings[index]->mistakes : std::vector<ScriptMistake>();
        if (!listings[index]) continue;
        for (const Declared& declared : listings[index]->declared) {
            const auto [claim, is_new] = claims.try_emplace(key_of(declared.entry), index, &declared);
            const auto& [holder, held] = claim->second;
            if (is_new || files[holder].owner != file.owner) {
                claim->second = {index, &declared};
            } else {
                const std::string other = StackFrame{files[holder].path, held->entry.line}.place();
                file.mistakes.push_back(
                    mistake_at(file.path, declared.entry.line, std::format("{} is taken, by {}", claim->first, other)));
            }
        }
    }
    return claims;
}

}  // namespace

void Publisher::publish(std::span<ScriptFile> files, std::span<const std::shared_ptr<const Listing>> listings,
                        const std::filesystem::path& project) {
    const std::map<std::string, Claim> claims = settle_names(files, listings);
    const bool has_moved = std::exchange(project_, project) != project;
    std::erase_if(published_, [&](const auto& entry) {
        const auto claim = claims.find(entry.first);
        if (!has_moved && claim != claims.end() && claim->second.declared == entry.second.declared) return false;
        withdraw(entry.second);
        return true;
    });
    panels_.clear();
    for (std::size_t index = 0; index < files.size(); ++index) {
        ScriptFile& file = files[index];
        file.entries.clear();
        if (!listings[index]) continue;
        for (const Declared& declared : listings[index]->declared) {
            const std::string key = key_of(declared.entry);
            const Claim& claim = claims.at(key);
            if (claim.declared != &declared) {
                if (files[claim.file].owner != file.owner)
                    file.entries.emplace_back(declared.entry).is_overridden = true;
                continue;
            }
            const auto [entry, is_new] = published_.try_emplace(key, listings[index], &declared);
            try {
                if (is_new) add(entry->second);
                if (entry->second.panel) panels_.push_back(entry->second.panel);
                file.entries.push_back(declared.entry);
            } catch (const std::logic_error& mistake) {
                published_.erase(entry);
                file.mistakes.push_back(mistake_at(file.path, declared.entry.line, mistake.what()));
            }
        }
    }
}

void Publisher::withdraw(const Published& published) {
    const ScriptEntry& entry = published.declared->entry;
    if (entry.kind == Kind::tool) tools_.remove(entry.name);
    if (entry.kind == Kind::command) commands_.remove(entry.name);
}

void Publisher::add(Published& published) {
    const Declared& declared = *published.declared;
    const ScriptEntry& entry = declared.entry;
    if (entry.kind == Kind::panel) {
        auto lane = std::make_shared<Lane>(pool_, published.listing->code, Lane::Use::alone);
        published.panel = std::make_shared<ScriptPanel>(entry.menu, entry.name, project_, std::move(lane));
    } else if (tools_.find(entry.name) != nullptr || commands_.find(entry.name) != nullptr ||
               Command::is_reserved(entry.name)) {
        throw std::logic_error("the name " + entry.name + " is one of this program's own");
    } else if (entry.kind == Kind::tool) {
        tools_.add(make_tool(declared, *published.listing, pool_, project_));
    } else {
        commands_.add(make_command(declared, *published.listing, pool_));
    }
}

}  // namespace tw::script
