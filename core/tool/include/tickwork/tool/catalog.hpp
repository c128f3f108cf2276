#pragma once

#include <algorithm>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tw {

/// A pointer to a tool or a command. It keeps a catalog's alive after that is removed; any other must outlive it.
template <class T>
class CatalogRef {
public:
    CatalogRef(const T* entry = nullptr)
        : entry_(entry), owner_(entry == nullptr ? nullptr : entry->weak_from_this().lock()) {}

    operator const T*() const { return entry_; }
    const T* operator->() const { return entry_; }

private:
    const T* entry_;
    std::shared_ptr<const T> owner_;
};

/// A host's tools, or its commands, by name. A copy shares them, so give one to a worker.
template <class T>
class Catalog {
public:
    /// Throws `std::logic_error` if the name is taken.
    void add(T entry) {
        if (find(entry.info.name) != nullptr || T::is_reserved(entry.info.name)) {
            throw std::logic_error("the name '" + entry.info.name + "' is taken");
        }
        entries_.push_back(std::make_shared<T>(std::move(entry)));
    }
    /// Requests and results keep the one that they have.
    void remove(std::string_view name) {
        std::erase_if(entries_, [&](const auto& entry) { return entry->info.name == name; });
    }

    /// Null if there is none.
    [[nodiscard]] const T* find(std::string_view name) const {
        const auto found = std::ranges::find_if(entries_, [&](const auto& entry) { return entry->info.name == name; });
        return found == entries_.end() ? nullptr : found->get();
    }
    [[nodiscard]] auto all() const {
        return entries_ | std::views::transform([](const auto& entry) -> const T& { return *entry; });
    }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> names;
        names.reserve(entries_.size());
        for (const auto& entry : entries_) names.push_back(entry->info.name);
        return names;
    }

private:
    std::vector<std::shared_ptr<const T>> entries_;
};

}  // namespace tw
