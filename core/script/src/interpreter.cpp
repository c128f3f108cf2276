#include "interpreter.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>

#include <tickwork/platform/machine.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/request.hpp>

namespace tw::script {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::chrono::seconds patience{30};

/// Any version of Python can read this. Ours ignores the environment, except that it looks in PYTHONPATH last.
constexpr const char* first_lines = R"(import sys
if sys.version_info < (3, 11):
    sys.exit("it is Python %d.%d, and scripts need 3.11 or later" % sys.version_info[:2])
sys.path[:] = [sys.argv.pop()] + [place for place in sys.path if place]
import os
if sys.flags.isolated:
    sys.path += [os.path.abspath(place) for place in os.environ.get("PYTHONPATH", "").split(os.pathsep) if place]
from tickwork._server import main
main()
)";

std::string last_line_of(std::string_view text) {
    text = text.substr(0, text.find_last_not_of("\r\n") + 1);
    return std::string(text.substr(text.rfind('\n') + 1, 500));
}

}  // namespace

void Process::send(const Message& message) { link.send(pack(std::array{pack(message)})); }

std::optional<Message> Process::next() {
    constexpr std::size_t length_bytes = 4;
    std::string& bytes = link.heard.line;
    const std::string_view rest = std::string_view(bytes).substr(taken_);
    const std::size_t length = rest.size() < length_bytes ? 0 : length_at(rest);
    if (length > largest_message) throw Garbled();
    if (rest.size() < length_bytes + length) {
        bytes.erase(0, std::exchange(taken_, 0));
        return std::nullopt;
    }
    Message message = unpack(rest.substr(length_bytes, length));
    if (message.empty()) throw Garbled();
    taken_ += length_bytes + length;
    return message;
}

fs::path script_data_folder() {
    static const fs::path folder = companion_file("share/tickwork/python").parent_path();
    return folder;
}

Interpreter::Interpreter(const std::string& setting)
    : name_(environment_variable("TICKWORK_PYTHON").value_or("")), origin_("TICKWORK_PYTHON") {
    if (!name_.empty()) return;
    name_ = setting;
    origin_ = "the setting \"python\"";
}

fs::path Interpreter::program() const {
    if (!name_.empty())
        return find_program(name_.starts_with('~') ? parse_path(name_, user_folders().home).string() : name_, {});
    const fs::path installed = library_folder() / "python/bin/python3";
    return status_of(name_of(installed)).kind == FileKind::file ? installed : tidy(library_folder() / "../bin/python3");
}

std::string Interpreter::identity() const {
    const auto stamp_of = [](const fs::path& file) {
        const Stamp stamp = status_of(name_of(file)).stamp;
        return std::format("{} {} {}", name_of(file).text(), stamp.size, stamp.modified);
    };
    Message facts{stamp_of(program()), environment_variable("PYTHONPATH").value_or(""),
                  environment_variable("PYTHONHOME").value_or("")};
    const fs::path package = script_data_folder() / "python/tickwork";
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(package, missing)) {
        if (entry.path().extension() == ".py") facts.push_back(stamp_of(entry.path()));
    }
    std::ranges::sort(facts);
    return pack(facts);
}

void Interpreter::fail(const std::string& cause) const {
    if (name_.empty()) throw NoPython("Tickwork's own Python doesn't work: " + cause);
    throw NoPython(std::format("the Python that {} names, {}, doesn't work: {}", origin_, name_, cause));
}

Message Interpreter::await_message(const std::stop_token& stop) {
    LinkedProcess& link = server_->link;
    for (const auto end = std::chrono::steady_clock::now() + patience; !link.heard.has_hung_up;) {
        if (std::optional<Message> message = server_->next()) return std::move(*message);
        if (stop.stop_requested()) throw Stopped();
        if (std::chrono::steady_clock::now() > end) {
            server_.reset();
            fail(std::format("it gave no answer in {}", patience));
        }
        link.listen(nullptr, 10ms);
        if (link.heard.output.size() > 1 << 20) link.heard.output.clear();
    }
    const ProcessResult result = link.end();
    while (link.listen(nullptr, 0ms)) continue;
    const std::string said = last_line_of(link.heard.output);
    server_.reset();
    fail(said.empty() ? "it " + result.describe() + " before it was ready" : said);
}

void Interpreter::start() {
    const fs::path file = program();
    if (file.empty()) fail("there is no such program");
    ProcessOptions options{.command = {file.string(), "-X", "utf8", "-c", first_lines,
                                       std::to_string(usable_memory() / 2),
                                       (script_data_folder() / "python").string()}};
    if (name_.empty()) options.command.insert(options.command.begin() + 1, "-I");
    try {
        server_ = std::make_shared<Process>(options);
    } catch (const FileError& error) {
        fail(name_.empty() ? error.what() : "it " + error.cause());
    }
    is_fork_due_ = false;
}

std::unique_ptr<Process> Interpreter::fork(std::span<const std::string> preloads, const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    if (server_ && server_->link.listen(nullptr, 0ms) && server_->link.heard.has_hung_up) server_.reset();
    if (!server_) start();
    Message request{"fork"};
    request.insert(request.end(), preloads.begin(), preloads.end());
    // The fork that a cancelled caller asked for serves as well.
    if (!std::exchange(is_fork_due_, true)) server_->send(request);
    const Message announcement = await_message(stop);
    is_fork_due_ = false;
    return std::make_unique<Process>(*server_, announcement, server_);
}

void Interpreter::restart() {
    const std::scoped_lock lock(mutex_);
    server_.reset();
}

void Interpreter::stop() {
    if (server_) server_->link.kill();
    restart();
}

}  // namespace tw::script
