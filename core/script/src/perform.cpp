#include "perform.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <ranges>

#include <tickwork/base/text.hpp>

#include "pool.hpp"

namespace tw::script {
namespace {

constexpr std::size_t calls_queued_per_process = 8;
constexpr std::size_t longest_shown_text = 500;
constexpr auto lasting_requests = std::to_array<std::string_view>({"each", "run", "ask", "confirm", "apply"});

/// The runner's side of one call.
class Performance {
public:
    Performance(const CallSetup& setup, std::shared_ptr<Lane> lane, Message request)
        : setup_(setup), pool_(*lane->pool), call_(std::make_shared<Call>()) {
        call_->lane = std::move(lane);
        call_->request = std::move(request);
        call_->handler = [this](Message& message, Work& work) { return answer_on_thread(message, work); };
    }
    Performance(const Performance&) = delete;
    Performance& operator=(const Performance&) = delete;
    ~Performance() { pool_.leave(*call_); }

    Task<Message> run() {
        job_ = co_await this_job();
        pool_.submit(job_, call_);
        co_await finally(serve(), stop());
        if (call_->error) std::rethrow_exception(std::exchange(call_->error, nullptr));
        co_return std::move(call_->result);
    }

private:
    std::optional<Message> answer_on_thread(Message& message, Work& work) const {
        if (message.front() == "project" && !setup_.project.empty()) return answer_with(std::span(&setup_.project, 1));
        if (message.front() == "workers") return Message{"ok", std::to_string(pool_.cores())};
        return setup_.on_thread(message, work);
    }

    Task<> serve() {
        while (!call_->ended.is_set()) {
            Event<> news = call_->ended;
            std::optional<Message> request = call_->take_request(news);
            if (!request) {
                co_await news.as_work("Python");
                continue;
            }
            const Held<Message> held(job_.runner().workers(), std::move(*request));
            const bool lasts = std::ranges::count(lasting_requests, held->front()) != 0;
            if (lasts) pool_.set_core_lent(*call_, true);
            Message reply;
            try {
                reply = co_await answer(*held);
            } catch (const std::runtime_error& error) {
                reply = refusal(error);
            }
            if (lasts) pool_.set_core_lent(*call_, false);
            call_->reply(std::move(reply));
            co_await slice();
        }
    }

    Task<> stop() {
        pool_.cancel(*call_);
        co_await call_->ended.as_work("Python to stop");
    }

    Task<Message> answer(const Message& message) {
        const std::string& kind = message.front();
        if (kind == "each") co_return co_await for_each_item(message);
        if (kind == "status") {
            job_.set_status(message.at(1).substr(0, longest_shown_text));
        } else if (kind == "bar") {
            set_bar(nullptr);
            const auto total = static_cast<std::uint64_t>(std::max<std::int64_t>(number_of(message.at(1)), 0));
            set_bar(std::make_shared<const Bar>(co_await progress(total, message.at(2).substr(0, longest_shown_text))));
        } else {
            Task<Message> task = setup_.on_runner ? setup_.on_runner(message) : Task<Message>();
            if (!task) throw std::runtime_error(misplaced(kind));
            co_return co_await task;
        }
        co_return Message{"ok"};
    }

    [[nodiscard]] std::string misplaced(const std::string& kind) const {
        if (setup_.kind == "list")
            return std::format("tw.{} can't be used while a script loads: call it inside a function", kind);
        const char* hint = setup_.kind == "panel" ? "; put it in a command, and call tw.start" : "";
        return std::format("tw.{} can't be used in a {}{}", kind, setup_.kind, hint);
    }

    void set_bar(std::shared_ptr<const Bar> bar) const {
        const std::scoped_lock lock(call_->mutex);
        call_->bar = std::move(bar);
    }

    /// The message has a name for each item, or an empty field.
    Task<Message> for_each_item(const Message& message) {
        const auto lane = std::make_shared<Lane>(call_->lane->pool, nullptr, Lane::Use::given);
        {
            const std::scoped_lock lock(call_->mutex);
            lane->idle = std::exchange(call_->forks, {});
        }
        const std::size_t count = message.size() - 1;
        Held<Message> results(job_.runner().workers(), {});
        co_await on_worker([&] { results->resize(count + 1, "ok"); });
        std::size_t done = 0;
        const auto call_one = [&](std::size_t index) -> Task<> {
            if (!message[index + 1].empty()) (co_await this_job()).set_name(message[index + 1]);
            Performance child(setup_, lane, {"each", "", std::to_string(index)});
            try {
                (*results)[index + 1] = (co_await child.run()).at(0);
            } catch (const ScriptError& error) {
                pool_.log(job_.root_id(), error.traceback());
                throw;
            }
            ++done;
        };
        const Bar bar = co_await progress(count, "items");
        co_await for_each(std::views::iota(std::size_t{0}, count), calls_queued_per_process * lane->idle.size(),
                          call_one);
        if (done < count) throw std::runtime_error("a call of for_each was cancelled");
        co_return std::move(*results);
    }

    const CallSetup& setup_;
    Pool& pool_;
    std::shared_ptr<Call> call_;
    AnyJob job_;
};

}  // namespace

Task<Message> perform(const CallSetup& setup) {
    Message request{setup.kind, "", name_of(setup.folder).text()};
    request.insert(request.end(), setup.arguments.begin(), setup.arguments.end());
    Performance performance(setup, setup.lane, std::move(request));
    co_return co_await performance.run();
}

Finding finding_of(const Message& message) {
    constexpr std::size_t longest = 4000;
    const auto severity = message.at(1) == "error" ? Finding::Severity::error : Finding::Severity::warning;
    return {severity, message.at(5).substr(0, longest), message.at(3).substr(0, longest), number_of(message.at(4))};
}

Message answer_with(std::span<const std::filesystem::path> paths) {
    Message answer{"ok"};
    for (const std::filesystem::path& path : paths) answer.push_back(name_of(path).text());
    return answer;
}

void FloodGuard::count(const Message& message) {
    constexpr std::size_t usual_bytes = 200;
    for (const std::string& field : message) bytes_ += field.size();
    if (++messages_ <= most_ && bytes_ <= most_ * usual_bytes) return;
    throw std::runtime_error(std::format("flooded its results, with over {} notes and findings or {}",
                                         with_commas(most_), size_text(most_ * usual_bytes)));
}

}  // namespace tw::script
