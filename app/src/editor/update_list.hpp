#pragma once

#include <functional>
#include <list>
#include <utility>

namespace tw {

/// The editor's `update` callbacks, the analogue of Unity's `EditorApplication.update`.
class UpdateList {
public:
    /// A callback returns whether it wants to stay subscribed.
    void subscribe(std::function<bool()> callback) { callbacks_.push_back(std::move(callback)); }

    /// Calls each once, in the order in which they subscribed.
    void call() {
        callbacks_.remove_if([](const std::function<bool()>& callback) { return !callback(); });
    }

private:
    std::list<std::function<bool()>> callbacks_;
};

}  // namespace tw
