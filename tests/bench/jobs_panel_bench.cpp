// A frame of the editor, without its renderer, with the Jobs panel scrolled to the middle of its list.

#include <benchmark/benchmark.h>

#include <tickwork/ui/context.hpp>
#include <tickwork/ui/shell.hpp>

#include "../../app/src/preview/gl_previews.hpp"

namespace {

tw::Task<> wait_with_a_bar(tw::Event<> never) {
    const tw::Bar bar = co_await tw::progress(100, "files");
    bar.advance(40);
    co_await never;
}

void frame(benchmark::State& state) {
    tw::ui::Context context;
    ImGui::GetIO().DisplaySize = {1280, 800};
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    tw::Runner runner;
    const tw::Registry tools;
    tw::ui::LogBook log;
    const auto previews = tw::make_gl_previews(runner);
    tw::ui::Shell shell(runner, tools, *previews, log, {});

    const tw::Event<> never;
    for (std::int64_t number = 0; number < state.range(); ++number) {
        const tw::AnyJob job = runner.start("Job " + std::to_string(number), wait_with_a_bar(never));
        if (number == state.range() / 2) shell.show_job(job);
    }
    runner.update(std::chrono::minutes(1));
    for ([[maybe_unused]] const auto round : state) {
        shell.update();
        context.begin_frame();
        shell.draw();
        ImGui::Render();
    }
}

BENCHMARK(frame)->Arg(100)->Arg(100'000);

}  // namespace

BENCHMARK_MAIN();
