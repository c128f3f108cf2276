#include "trace.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <tickwork/platform/whole_file.hpp>

#include "json_writer.hpp"

namespace tw {
namespace {

constexpr std::size_t page_spans = 2048;
constexpr std::size_t longest_text = 1024;
constexpr std::array categories{"frame", "update", "step", "work"};

double microseconds(Duration duration) { return std::chrono::duration<double, std::micro>(duration).count(); }

}  // namespace

struct Trace::Page {
    struct Span {
        TimeSpan time;
        std::uint32_t thread;  ///< 0 is the runner's.
        std::uint16_t name_size;
        std::uint16_t status_size;
    };

    std::vector<Span> spans;
    std::string text;  ///< Each span's name and status, in turn.
};

Trace::Trace(const Trace& other) : most_(other.most_), dropped_(other.dropped_), pages_(other.pages_) {
    for (auto& pages : pages_) {
        if (!pages.empty()) pages.back() = std::make_shared<Page>(*pages.back());
    }
}

void Trace::add(Kind kind, TimeSpan span, std::string_view name, std::string_view status, std::size_t worker) {
    auto& pages = pages_[static_cast<std::size_t>(kind)];
    if (pages.empty() || pages.back()->spans.size() == page_spans) {
        if (pages.size() * page_spans >= most_ + page_spans) {
            pages.pop_front();
            dropped_ += page_spans;
        }
        pages.emplace_back(std::make_shared<Page>())->spans.reserve(page_spans);
    }
    name = name.substr(0, longest_text);
    status = status.substr(0, longest_text);
    pages.back()->spans.emplace_back(span, kind == Kind::work ? worker + 1 : 0, name.size(), status.size());
    pages.back()->text.append(name).append(status);
}

void Trace::write(const std::filesystem::path& file) const {
    TimePoint origin = TimePoint::max();
    std::set<std::int64_t> threads{0};
    for (const auto& pages : pages_) {
        for (const auto& page : pages) {
            for (const Page::Span& span : page->spans) {
                origin = std::min(origin, span.time.start);
                threads.insert(span.thread);
            }
        }
    }
    write_whole_file(file, [&](Sink& sink) {
        JsonWriter json(sink);
        const auto open_event = [&](std::string_view phase, std::string_view name, std::int64_t thread) {
            json.open('{').key("ph").text(phase).key("name").text(name).key("pid").value(1).key("tid").value(thread);
        };
        json.open('{').key("format").value(1).key("dropped").value(static_cast<std::int64_t>(dropped_));
        json.key("traceEvents").open('[');
        for (const std::int64_t thread : threads) {
            open_event("M", "thread_name", thread);
            json.key("args").open('{').key("name").text(thread == 0 ? "Runner" : "Worker " + std::to_string(thread));
            json.close().close();
        }
        for (std::size_t kind = 0; kind < pages_.size(); ++kind) {
            for (const auto& page : pages_[kind]) {
                std::string_view text = page->text;
                for (const Page::Span& span : page->spans) {
                    open_event("X", text.substr(0, span.name_size), span.thread);
                    json.key("cat").text(categories[kind]).key("ts").value(microseconds(span.time.start - origin));
                    json.key("dur").value(microseconds(span.time.end - span.time.start));
                    const std::string_view status = text.substr(span.name_size, span.status_size);
                    if (!status.empty()) json.key("args").open('{').key("status").text(status).close();
                    json.close();
                    text.remove_prefix(span.name_size + span.status_size);
                }
            }
        }
        json.close().close();
    });
}

}  // namespace tw
