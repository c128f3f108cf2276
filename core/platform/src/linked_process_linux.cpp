#include <tickwork/platform/linked_process.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include "process_tree.hpp"

namespace tw {
namespace {

constexpr std::size_t descriptors_of_a_fork = 4;
constexpr int patience_with_parent_ms = 5000;

using Buffer = std::array<char, 64 << 10>;

void check(int result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "a process can't be started");
}

/// Closes the pipe at its end.
void read_into(Descriptor& pipe, std::string& text) {
    Buffer buffer;
    const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
    if (count == 0) pipe = Descriptor();
}

}  // namespace

Doorbell::Doorbell() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) { check(event_.get()); }

void Doorbell::ring() const { ::eventfd_write(event_.get(), 1); }

LinkedProcess::LinkedProcess(const ProcessOptions& options) {
    std::array<int, 2> ends{};
    check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
    line_ = Descriptor(ends[0]);
    const Descriptor its_line(ends[1]);
    check(::pipe2(ends.data(), O_CLOEXEC));
    output_ = Descriptor(ends[0]);
    const Descriptor its_output(ends[1]);
    id_ = start_process(options, its_output.get(), its_line.get());
}

LinkedProcess::LinkedProcess(LinkedProcess& parent, int id) : id_(id), is_fork_(true) {
    if (id <= 1 || parent.received_.size() < descriptors_of_a_fork) {
        throw std::runtime_error("a process can't be started: too many files are open");
    }
    for (Descriptor* descriptor : {&line_, &output_, &stacks_, &parent_}) {
        *descriptor = std::move(parent.received_.front());
        parent.received_.pop_front();
    }
}

LinkedProcess::~LinkedProcess() {
    if (is_fork_) {
        signal(id_, SIGKILL);
    } else if (id_ != 0) {
        std::ignore = end();
    }
}

/// A fork's number stays its own only while its parent holds it for us.
bool LinkedProcess::is_ours() const {
    pollfd parent{.fd = parent_.get(), .events = POLLRDHUP};
    return id_ != 0 && (!is_fork_ || ::poll(&parent, 1, 0) == 0);
}

void LinkedProcess::signal(int id, int number) const {
    if (is_ours()) ::kill(id, number);
}

void LinkedProcess::interrupt() const { signal(id_, SIGINT); }
void LinkedProcess::ask_for_stack(bool at_once) const { signal(id_, at_once ? SIGUSR1 : SIGUSR2); }
void LinkedProcess::set_paused(bool paused) const { signal(-id_, paused ? SIGSTOP : SIGCONT); }

void LinkedProcess::kill() {
    if (!std::exchange(is_killed_, true) && is_ours()) kill_process_tree(id_);
}

ProcessResult LinkedProcess::end() {
    kill();
    const int id = std::exchange(id_, 0);
    ProcessResult result;
    if (!is_fork_) {
        reap(id, result);
        return result;
    }
    // A fork dies with its parent, so that is how it ended if no answer comes.
    int code = -SIGKILL;
    pollfd parent{.fd = parent_.get(), .events = POLLIN};
    if (::send(parent.fd, "?", 1, MSG_NOSIGNAL) == 1 && ::poll(&parent, 1, patience_with_parent_ms) == 1) {
        std::array<char, 16> digits{};
        const ssize_t count = ::read(parent.fd, digits.data(), digits.size());
        if (count > 0) std::from_chars(digits.data(), digits.data() + count, code);
    }
    (code < 0 ? result.signal : result.status) = std::abs(code);
    return result;
}

void LinkedProcess::send(std::string_view bytes) {
    outbox_ += bytes;
    flush();
}

void LinkedProcess::flush() {
    const ssize_t count =
        ::send(line_.get(), outbox_.data() + sent_, outbox_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) sent_ += count;
    if (sent_ < outbox_.size() && (count >= 0 || errno == EAGAIN || errno == EINTR)) return;
    outbox_ = std::string();
    sent_ = 0;
}

void LinkedProcess::receive() {
    Buffer buffer;
    iovec bytes{buffer.data(), buffer.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(descriptors_of_a_fork * sizeof(int))> control{};
    msghdr message{.msg_iov = &bytes, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t count = ::recvmsg(line_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (count <= 0) {
        heard.has_hung_up = count == 0 || (errno != EAGAIN && errno != EINTR);
        return;
    }
    heard.line.append(buffer.data(), count);
    cmsghdr* rights = CMSG_FIRSTHDR(&message);
    if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return;
    for (std::size_t place = 0; CMSG_LEN(place) < rights->cmsg_len; place += sizeof(int)) {
        int number = 0;
        std::memcpy(&number, CMSG_DATA(rights) + place, sizeof number);
        received_.emplace_back(number);
    }
}

bool LinkedProcess::listen(const Doorbell* bell, std::optional<std::chrono::milliseconds> timeout) {
    const auto line_events = static_cast<short>(outbox_.empty() ? POLLIN : POLLIN | POLLOUT);
    std::array<pollfd, 4> waits{{{heard.has_hung_up ? -1 : line_.get(), line_events},
                                 {output_.get(), POLLIN},
                                 {stacks_.get(), POLLIN},
                                 {bell != nullptr ? bell->event_.get() : -1, POLLIN}}};
    if (::poll(waits.data(), waits.size(), timeout ? static_cast<int>(timeout->count()) : -1) <= 0) return false;
    const auto& [line, output, stacks, ring] = waits;
    if ((line.revents & POLLOUT) != 0) flush();
    if ((line.revents & ~POLLOUT) != 0) receive();
    if (output.revents != 0) read_into(output_, heard.output);
    if (stacks.revents != 0) read_into(stacks_, heard.stacks);
    if (eventfd_t rings = 0; ring.revents != 0) ::eventfd_read(ring.fd, &rings);
    return (line.revents | output.revents | stacks.revents) != 0;
}

}  // namespace tw
