#pragma once

#include <memory>

#include <tickwork/ui/sound_player.hpp>

namespace tw {

/// A player on the system's sound device. It has a thread of its own, since a batch may hold every worker for seconds.
[[nodiscard]] std::unique_ptr<SoundPlayer> make_threaded_player();

}  // namespace tw
