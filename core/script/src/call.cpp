#include "call.hpp"

#include "pool.hpp"

namespace tw::script {
namespace {

void ring(Call& call) {
    const std::scoped_lock lock(call.mutex);
    if (call.attendant != nullptr) call.attendant->ring();
}

void wake_job(Call& call) {
    std::unique_lock lock(call.mutex);
    const std::optional<Event<>> wakeup = std::exchange(call.job_wakeup, std::nullopt);
    lock.unlock();
    if (wakeup) wakeup->set();
}

}  // namespace

Lane::~Lane() { pool->forget(*this); }

void Call::cancel() {
    if (stop.request_stop()) ring(*this);
}

void Call::set_paused(bool paused) {
    is_paused = paused;
    ring(*this);
}

void Call::ask_for_stack() {
    wants_stack = true;
    ring(*this);
}

std::optional<Message> Call::take_request(Event<>& news) {
    const std::scoped_lock lock(mutex);
    if (!asked) news = ended.is_set() ? ended : job_wakeup.emplace();
    return std::exchange(asked, std::nullopt);
}

void Call::reply(Message message) {
    const std::scoped_lock lock(mutex);
    answer = std::move(message);
    if (attendant != nullptr) attendant->ring();
}

void Call::detach() {
    const std::scoped_lock lock(handler_mutex);
    handler = nullptr;
}

std::optional<Message> Call::handle(Message& message, Work& work) {
    const std::scoped_lock lock(handler_mutex);
    if (!handler) throw Stopped();
    return handler(message, work);
}

void Call::pass_to_job(Message message) {
    {
        const std::scoped_lock lock(mutex);
        asked = std::move(message);
    }
    wake_job(*this);
}

std::optional<Message> Call::take_reply() {
    const std::scoped_lock lock(mutex);
    return std::exchange(answer, std::nullopt);
}

void Call::set_bell(const Doorbell* bell) {
    const std::scoped_lock lock(mutex);
    attendant = bell;
}

void Call::end(Message fields, std::exception_ptr failure) {
    result = std::move(fields);
    error = std::move(failure);
    ended.set();
    wake_job(*this);
}

}  // namespace tw::script
