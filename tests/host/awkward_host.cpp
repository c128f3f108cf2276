// An editor whose panel and update callbacks misbehave, for tests/e2e/test_window.py.

#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

#include <spdlog/spdlog.h>

#include <tickwork/host/host.hpp>
#include <tickwork/ui/widgets.hpp>

namespace {

tw::Task<> ignore_cancels() {
    co_await tw::on_worker([] {
        spdlog::warn("{}", "A worker says 100%s {}");
        std::this_thread::sleep_for(std::chrono::hours(1));
    });
}

}  // namespace

int main(int argc, char** argv) {
    int updates = 0;
    tw::Host host;
    host.updates.emplace_back([](tw::EditorContext&) { throw std::runtime_error("no good"); });
    host.updates.emplace_back([&](tw::EditorContext&) { ++updates; });
    host.panels.push_back({"Awkward", [&](tw::EditorContext& editor) {
                               if (tw::ui::button("Get stuck")) editor.runner.start("Stubborn", ignore_cancels());
                               if (tw::ui::button("Flood the log")) {
                                   for (int line = 0; line < 3000; ++line) spdlog::debug(std::string(10'000, 'x'));
                               }
                               tw::ui::text("Updates " + std::to_string(updates));
                           }});
    return host.run(argc, argv);
}
