#include "threaded_player.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>
#include <utility>

#include <tickwork/base/file.hpp>

#include "playback.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;

constexpr auto top_up_period = 15ms;
/// The device stays open this long after a sound, for its last samples and so that the next one starts at once.
constexpr auto closing_delay = 2s;
constexpr auto patience_at_exit = 500ms;

struct Orders {
    Playlist playlist;
    bool playing = false;
    std::optional<double> seek;
    std::stop_source opening;  ///< Gives up on files that are no longer wanted.
};

/// All that the two threads share. The lock is never held for longer than a copy takes.
struct Shared {
    std::mutex mutex;
    std::condition_variable changed;
    Orders orders;
    bool has_news = false;
    bool should_end = false;
    bool has_ended = false;
    PlayerStatus status;
};

/// Returns the problem, or nothing if there was none.
std::optional<std::string> step(Playback& playback, const std::optional<Orders>& orders) {
    std::string problem;
    try {
        if (orders) {
            Work work(orders->opening.get_token());
            playback.follow(orders->playlist, orders->playing, orders->seek, work);
        } else if (!playback.is_playing()) {
            playback.close_device();
        }
        playback.top_up();
        return std::nullopt;
    } catch (const Stopped&) {
        return std::nullopt;
    } catch (const NoSoundDevice& error) {
        problem = std::format("No sound device ({})", error.what());
    } catch (const FileError& error) {
        problem = std::format("Can't play {}: {}", error.file().filename().string(), error.cause());
    } catch (const std::exception& error) {
        problem = std::format("Can't play: {}", error.what());
    }
    playback.give_up();
    return problem;
}

void serve(Shared& shared) {
    Playback playback;
    std::unique_lock lock(shared.mutex);
    for (;;) {
        const auto is_called = [&] { return shared.has_news || shared.should_end; };
        if (playback.has_device()) {
            shared.changed.wait_for(lock, playback.is_playing() ? top_up_period : closing_delay, is_called);
        } else {
            shared.changed.wait(lock, is_called);
        }
        if (shared.should_end) return;
        std::optional<Orders> orders;
        if (std::exchange(shared.has_news, false)) orders = shared.orders;
        shared.orders.seek.reset();
        lock.unlock();
        const std::optional<std::string> problem = step(playback, orders);
        lock.lock();
        if (orders || problem) shared.status.problem = problem.value_or("");
        if (shared.has_news) continue;
        shared.status.seconds = playback.seconds();
        shared.status.is_playing = shared.orders.playing = playback.is_playing();
        shared.status.is_settled = !playback.is_playing();
    }
}

class ThreadedPlayer final : public SoundPlayer {
public:
    ThreadedPlayer() {
        // Detached, so that a stuck disk or sound server can't keep the editor from closing.
        std::thread([shared = shared_] {
            serve(*shared);
            const std::scoped_lock lock(shared->mutex);
            shared->has_ended = true;
            shared->changed.notify_all();
        }).detach();
    }

    ~ThreadedPlayer() override {
        std::unique_lock lock(shared_->mutex);
        shared_->should_end = true;
        shared_->orders.opening.request_stop();
        shared_->changed.notify_all();
        shared_->changed.wait_for(lock, patience_at_exit, [&] { return shared_->has_ended; });
    }

    void set(const Playlist& playlist) override {
        order([&](Orders& orders, PlayerStatus& /*status*/) {
            if (!std::ranges::equal(playlist.sounds, orders.playlist.sounds, {}, &PlayedSound::file,
                                    &PlayedSound::file)) {
                std::exchange(orders.opening, {}).request_stop();
            }
            orders.playlist = playlist;
        });
    }
    void set_playing(bool playing) override {
        order([&](Orders& orders, PlayerStatus& status) { status.is_playing = orders.playing = playing; });
    }
    void seek(double seconds) override {
        order([&](Orders& orders, PlayerStatus& status) { orders.seek = status.seconds = seconds; });
    }
    [[nodiscard]] PlayerStatus status() const override {
        const std::scoped_lock lock(shared_->mutex);
        return shared_->status;
    }

private:
    template <class F>
    void order(F change) {
        const std::scoped_lock lock(shared_->mutex);
        change(shared_->orders, shared_->status);
        shared_->has_news = true;
        shared_->status.is_settled = false;
        shared_->changed.notify_all();
    }

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace

std::unique_ptr<SoundPlayer> make_threaded_player() { return std::make_unique<ThreadedPlayer>(); }

}  // namespace tw
