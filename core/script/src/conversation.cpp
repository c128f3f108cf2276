#include "conversation.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/edit.hpp>

namespace tw::script {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long a cancelled script has for its `finally` blocks.
constexpr std::chrono::milliseconds grace{50};
/// How long Python has to dump its stack, before it is taken to be inside C code.
constexpr std::chrono::milliseconds stack_patience{20};
constexpr std::size_t longest_line = 4000;
constexpr int killed_by_system = 9;

bool wants_no_answer(std::string_view kind) {
    constexpr auto kinds = std::to_array<std::string_view>(
        {"note", "finding", "detail", "skip", "imports", "reads", "writes", "packages", "python"});
    return std::ranges::count(kinds, kind) != 0;
}

/// A fault that ends the process. Unlike a script's exception, it comes with no traceback of its own.
class Fault : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Conversation {
public:
    Conversation(Call& call, Process& process, const Doorbell& bell, const Log& log)
        : call_(call), process_(process), link_(process.link), bell_(bell), log_(log), work_(call.stop.get_token()) {}

    /// Gives the last message: "done" or "failed".
    Message run() {
        try {
            begin();
            for (;;) {
                work_.check();
                take_output(false);
                if (std::optional<Message> last = serve_messages()) {
                    // Its last message may have crossed a pause, and the process goes on to other calls.
                    if (is_paused_) link_.set_paused(false);
                    return std::move(*last);
                }
                if (link_.heard.has_hung_up) throw_death();
                follow_job();
                link_.listen(&bell_);
            }
        } catch (const Stopped&) {
            stop();
            throw;
        } catch (const Fault& fault) {
            throw ScriptError(fault.what(), traceback_of(read_stack()));
        } catch (const std::out_of_range&) {
            throw ScriptError("it wrote into its line to Tickwork", traceback_of(read_stack()));
        }
    }

private:
    void begin() {
        for (const std::string& module : process_.imports) {
            Message again{"imports", module};
            std::ignore = call_.handle(again, work_);
        }
        const bool needs_script = !std::exchange(process_.has_script, true) && call_.lane->code;
        call_.request.at(1) = needs_script ? call_.lane->code->packed : "";
        process_.send(call_.request);
    }

    std::optional<Message> serve_messages() {
        while (std::optional<Message> message = process_.next()) {
            const std::string& kind = message->front();
            if (kind == "done" || kind == "failed") {
                drain_output();
                return message;
            }
            work_.check();
            serve(std::move(*message));
        }
        return std::nullopt;
    }

    void serve(Message message) {
        const std::string kind = message.front();
        if (kind == "progress" || kind == "forked") {
            const std::scoped_lock lock(call_.mutex);
            if (kind == "forked") call_.forks.push_back(std::make_unique<Process>(process_, message, process_.server));
            if (kind == "progress" && call_.bar) call_.bar->set_done(number_of(message.at(1)));
            return;
        }
        if (kind == "imports") process_.imports.push_back(message.at(1));
        try {
            std::optional<Message> answer = call_.handle(message, work_);
            if (wants_no_answer(kind)) return;
            if (answer) return process_.send(*answer);
            // What it printed comes before what it then asks.
            drain_output();
            call_.pass_to_job(std::move(message));
        } catch (const std::runtime_error& error) {
            if (wants_no_answer(kind) || dynamic_cast<const Fault*>(&error) != nullptr) throw Fault(error.what());
            process_.send(refusal(error));
        }
    }

    void follow_job() {
        if (const std::optional<Message> answer = call_.take_reply()) process_.send(*answer);
        const bool pauses = call_.is_paused;
        if ((call_.wants_stack.exchange(false) || pauses) && !is_paused_) {
            std::vector<StackFrame> stack = read_stack();
            const std::scoped_lock lock(call_.mutex);
            call_.stack = std::move(stack);
            // Other things may have arrived meanwhile.
            bell_.ring();
        }
        if (std::exchange(is_paused_, pauses) != pauses) link_.set_paused(pauses);
    }

    /// Listens until `is_over`, or the time is up.
    void listen_for(std::chrono::milliseconds time, const std::function<bool()>& is_over) {
        for (const auto end = Clock::now() + time; !is_over() && !link_.heard.has_hung_up && Clock::now() < end;) {
            link_.listen(nullptr, std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now() + 1us));
        }
    }

    std::vector<StackFrame> read_stack() {
        std::string& dumps = link_.heard.stacks;
        dumps.clear();
        // A dump ends in the line that started Python, unless it is cut short for its depth.
        const auto is_whole = [&] {
            return dumps.ends_with(" in <module>\n") && dumps.find("\"<string>\"") != std::string::npos;
        };
        for (const bool at_once : {false, true}) {
            if (!dumps.empty() || call_.stop.stop_requested()) break;
            link_.ask_for_stack(at_once);
            listen_for(stack_patience, is_whole);
        }
        return parse_stack(std::exchange(dumps, {}));
    }

    void take_output(bool is_last) {
        std::string& output = link_.heard.output;
        std::string lines;
        std::string_view rest = output;
        while (!rest.empty()) {
            const std::size_t length = std::min({rest.find('\n'), rest.size(), longest_line});
            if (length == rest.size() && !is_last) break;
            lines.append(rest.substr(0, length)).push_back('\n');
            rest.remove_prefix(rest.substr(length).starts_with('\n') ? length + 1 : length);
            ++printed_lines_;
        }
        if (lines.empty()) return;
        output.erase(0, output.size() - rest.size());
        printed_bytes_ += lines.size();
        if (log_) log_(call_.root, lines);
        Message printed{"printed", std::move(lines)};
        std::ignore = call_.handle(printed, work_);
        if (printed_lines_ > most_printed_lines || printed_bytes_ > most_printed_bytes) {
            throw Fault(std::format("flooded its log, with over {} lines or {}", with_commas(most_printed_lines),
                                    size_text(most_printed_bytes)));
        }
    }

    void drain_output() {
        // A pipe holds one read's worth, so this ends even if a program that it started prints on.
        link_.listen(nullptr, 0ms);
        take_output(true);
    }

    [[noreturn]] void throw_death() {
        const ProcessResult result = link_.end();
        drain_output();
        const std::string cause = result.signal == killed_by_system
                                      ? "was killed, as the system does when memory runs out"
                                      : result.describe();
        throw ScriptError(cause, traceback_of(parse_stack(link_.heard.stacks)));
    }

    void stop() {
        link_.interrupt();
        link_.set_paused(false);
        const auto has_ended = [&] {
            while (const std::optional<Message> message = process_.next()) {
                if (message->front() == "done" || message->front() == "failed") return true;
            }
            return false;
        };
        listen_for(grace, has_ended);
        link_.kill();
        link_.listen(nullptr, 0ms);
        link_.heard.output.resize(std::min<std::size_t>(link_.heard.output.size(), 64 << 10));
        if (log_ && !link_.heard.output.empty()) log_(call_.root, link_.heard.output);
    }

    Call& call_;
    Process& process_;
    LinkedProcess& link_;
    const Doorbell& bell_;
    const Log& log_;
    Work work_;
    bool is_paused_ = false;
    std::size_t printed_lines_ = 0;
    std::size_t printed_bytes_ = 0;
};

}  // namespace

Message refusal(const std::exception& error) {
    return {dynamic_cast<const NotText*>(&error) != nullptr ? "not-text" : "error", error.what()};
}

Message converse(Call& call, std::unique_ptr<Process>& process, const Doorbell& bell, const Log& log) {
    const auto kill = [&] {
        process->link.kill();
        process.reset();
    };
    Message last;
    try {
        last = Conversation(call, *process, bell, log).run();
    } catch (...) {
        kill();
        throw;
    }
    if (last.front() == "done") return {std::make_move_iterator(last.begin() + 1), std::make_move_iterator(last.end())};
    if (last.at(3) == "1") kill();
    throw ScriptError(last.at(1), std::move(last.at(2)));
}

}  // namespace tw::script
