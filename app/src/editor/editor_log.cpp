#include "editor/editor_log.hpp"

#include <array>
#include <ctime>

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <tickwork/coro/job.hpp>

namespace tw {
namespace {

using ui::LogLevel;

constexpr std::size_t file_bytes = 5'000'000;
constexpr std::size_t older_files = 3;
constexpr std::size_t queued_messages = 4096;

LogLevel from_spdlog(spdlog::level::level_enum level) {
    return level >= spdlog::level::err    ? LogLevel::error
           : level == spdlog::level::warn ? LogLevel::warning
           : level == spdlog::level::info ? LogLevel::info
                                          : LogLevel::debug;
}

spdlog::level::level_enum to_spdlog(LogLevel level) {
    using namespace spdlog::level;
    return std::array{debug, info, warn, err}.at(static_cast<std::size_t>(level));
}

}  // namespace

EditorLog::EditorLog(const std::filesystem::path& file, const std::function<void()>& wake)
    : book_([this, wake](LogLevel level, std::string_view message) {
          if (file_) file_->log(to_spdlog(level), message);
          wake();
      }),
      previous_default_(spdlog::default_logger()) {
    // The Console shows local times, and the first of those would read the zone's file.
    tzset();
    const auto writer = std::make_shared<spdlog::details::thread_pool>(queued_messages, 1);
    writer_ = writer;
    try {
        auto sink = std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file.string(), file_bytes, older_files);
        file_ = std::make_shared<spdlog::async_logger>("file", std::move(sink), writer,
                                                       spdlog::async_overflow_policy::overrun_oldest);
        file_->set_pattern("%Y-%m-%d %T.%e %-7l %v");
        file_->set_level(spdlog::level::debug);
        file_->flush_on(spdlog::level::debug);
        // A full disk must not turn each message into a complaint on the terminal.
        file_->set_error_handler([](const std::string& /*cause*/) {});
    } catch (const spdlog::spdlog_ex& error) {
        book_.add(LogLevel::warning, 0, std::string("There will be no log file: ") + error.what());
    }

    // The book does its own locking.
    auto to_book = std::make_shared<spdlog::sinks::callback_sink_st>([this](const spdlog::details::log_msg& message) {
        book_.add(from_spdlog(message.level), current_root_job(), {message.payload.data(), message.payload.size()});
    });
    auto logger = std::make_shared<spdlog::logger>("editor", std::move(to_book));
    logger->set_level(spdlog::level::debug);
    spdlog::set_default_logger(std::move(logger));
}

EditorLog::~EditorLog() { spdlog::set_default_logger(previous_default_); }

void EditorLog::close_file() { writer_.reset(); }

}  // namespace tw
