#include "tour/lessons.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <string>

#include <tickwork/base/text.hpp>

namespace tw::ui {
namespace {

using namespace std::chrono_literals;

/// Logs a line, and makes it the job's status.
Task<> say(Workspace& workspace, std::string line) {
    workspace.log.add(LogLevel::info, current_root_job(), line);
    (co_await this_job()).set_status(std::move(line));
}

/// Stands in for slow work.
Task<> take_a_while(int tenths, std::string units) {
    const Bar bar = co_await progress(tenths, std::move(units));
    for (int tenth = 0; tenth < tenths; ++tenth) {
        co_await delay(100ms);
        bar.advance();
    }
}

Task<int> load_mesh(int chunks) {
    co_await take_a_while(chunks, "chunks");
    co_return chunks * 500;
}

Task<> nesting(Workspace& workspace, std::size_t /*assets*/) {
    const Bar bar = co_await progress(3, "meshes");
    int triangles = 0;
    for (const int chunks : {20, 10, 20}) {
        triangles += co_await load_mesh(chunks);
        bar.advance();
    }
    co_await say(workspace, "Loaded " + counted(triangles, "triangle"));
}

Task<> joining(Workspace& workspace, std::size_t /*assets*/) {
    const Job<int> loading = workspace.jobs.runner().start("Load the scene", load_mesh(40));
    const int triangles = co_await loading;
    co_await take_a_while(15, "light maps");
    co_await say(workspace, "Baked " + counted(triangles, "triangle"));
}

Task<> phases(Workspace& workspace, std::size_t /*assets*/) {
    // Shared, because the two jobs go on if this one is cancelled.
    const auto order = std::make_shared<std::vector<std::string>>();
    const auto note = [order](std::string name) {
        return [order, name = std::move(name)]() -> Task<> {
            order->push_back(name);
            co_return;
        };
    };
    const Job<> draw = workspace.jobs.runner().start("Draw the icons", note("logic"));
    workspace.jobs.runner().start({.name = "Load the icons", .phase = Phase::resources}, note("resources"));
    co_await draw;
    co_await say(workspace, std::format("Ran {}, then {}", order->front(), order->back()));
}

bool has_space_in_name(std::size_t asset) {
    constexpr std::array kinds = {"rock", "tree", "old wall", "door", "barrel"};
    const std::string name = std::format("art/set_{:03}/{}_{:07}_{:.2f}m.png", asset % 997,
                                         kinds.at(asset % kinds.size()), asset, static_cast<double>(asset % 400) / 100);
    return ascii_lower(name).find(' ') != std::string::npos;
}

Task<> check_names(Workspace& workspace, std::size_t assets, bool sliced) {
    const Bar bar = co_await progress(assets, "assets");
    std::size_t misnamed = 0;
    // A step is blamed on the awaits around it, which for the unsliced loop are these two.
    co_await next_frame();
    for (std::size_t asset = 0; asset < assets; ++asset) {
        if (has_space_in_name(asset)) ++misnamed;
        bar.advance();
        if (sliced) co_await slice();
    }
    co_await next_frame();
    co_await say(workspace, counted(misnamed, "name") + " with a space");
}

Task<> timing_out(Workspace& workspace, std::size_t /*assets*/) {
    std::string outcome = "Synced in time";
    try {
        co_await with_timeout(take_a_while(100, "files"), 3s);
    } catch (const Timeout& timeout) {
        outcome = std::format("Gave up: {}", timeout.what());
    }
    co_await say(workspace, outcome);
}

Task<> asking(Workspace& workspace, std::size_t /*assets*/) {
    const std::vector<std::string> choices = {"Keep", "Replace"};
    const std::size_t choice = co_await ask("Replace 3 make-believe files?", choices);
    co_await say(workspace, "You chose " + choices[choice]);
}

Task<> taking_turns(Workspace& workspace, std::size_t /*assets*/) {
    const Semaphore licences(2, {.name = "a licence"});
    const std::array levels = {"Cave", "Dock", "Keep", "Mine"};
    co_await for_each(levels, levels.size(), [&](const char* /*level*/) -> Task<> {
        const Permit licence = co_await licences.acquire();
        co_await take_a_while(30, "light maps");
    });
    co_await say(workspace, "Baked the levels, two at a time");
}

Task<> read_rows(Channel<int> rows) {
    (co_await this_job()).set_name("Read");
    for (int row = 1; row <= 12; ++row) co_await rows.send(row);
    rows.close();
}

Task<int> add_rows(Channel<int> rows) {
    (co_await this_job()).set_name("Add up");
    const Bar bar = co_await progress(12, "rows");
    int sum = 0;
    while (const auto row = co_await rows.receive()) {
        co_await delay(400ms);
        sum += *row;
        bar.advance();
    }
    co_return sum;
}

Task<> passing_on(Workspace& workspace, std::size_t /*assets*/) {
    const Channel<int> rows(2);
    const auto results = co_await when_all(read_rows(rows), add_rows(rows));
    co_await say(workspace, std::format("The rows add up to {}", std::get<1>(results)));
}

Stream<std::string> find_scenes() {
    for (const char* scene : {"cave", "dock", "keep"}) {
        co_await delay(1s);
        co_yield scene;
    }
}

Task<> streaming(Workspace& workspace, std::size_t /*assets*/) {
    auto scenes = find_scenes();
    while (const auto scene = co_await scenes.next()) co_await say(workspace, "Found the " + *scene);
}

Task<> unlock_scene(Workspace& workspace) {
    co_await take_a_while(15, "locks");
    co_await say(workspace, "Unlocked the scene");
}

Task<> cleaning_up(Workspace& workspace, std::size_t /*assets*/) {
    co_await finally(take_a_while(60, "objects"), unlock_scene(workspace));
}

Task<> endless_loop(Workspace& workspace, std::size_t /*assets*/) {
    const std::vector<std::string> names{"endless-loop"};
    co_await workspace.scripts.scripts()->load(names);
    CommandRequest request{.command = workspace.host.commands->find(names.front()),
                           .project = workspace.paths.resolve(".")};
    co_await workspace.jobs.engine().command(std::move(request));
}

}  // namespace

std::vector<Lesson> tour_lessons() {
    return {
        {"An endless loop in Python", "while True: turns += 1",
         "A script runs in a process of its own, so the editor goes on. Details shows its line, and Cancel ends it.",
         endless_loop, true},
        {"Nesting", "triangles += co_await load_mesh(chunks);",
         "A coroutine calls another as it would a function. Details shows the await stack as it moves.", nesting},
        {"Waiting on another job", "co_await runner.start(\"Load the scene\", ...);",
         "One job starts a second and waits for its result. Cancel either, and see what becomes of the other.",
         joining},
        {"Resources before logic", "runner.start({.phase = Phase::resources}, ...);",
         "A logic job is started first and a resources job second, yet resources runs first.", phases},
        {"A long loop, sliced", "co_await slice();",
         "Checks asset names on the editor's own thread, a few milliseconds at a time. Use the menus meanwhile.",
         [](Workspace& workspace, std::size_t assets) { return check_names(workspace, assets, true); }},
        {"The same loop, unsliced", "// no slice()",
         "The editor freezes until it ends. Then its row gets a badge, and the log names the lines to blame.",
         [](Workspace& workspace, std::size_t assets) { return check_names(workspace, assets, false); }},
        {"A timeout", "co_await with_timeout(sync(), 3s);",
         "Ten seconds of work get three. The child is cancelled, and its parent catches Timeout.", timing_out},
        {"A question", "co_await ask(\"Replace?\", choices);",
         "The job waits in its row for your answer, and holds nothing else up.", asking},
        {"Taking turns", "auto permit = co_await licences.acquire();",
         "Four bakes share a semaphore of two. Those that wait say who holds it. Cancel one, and the next gets in.",
         taking_turns},
        {"A channel", "co_await rows.send(row);",
         "A quick reader feeds a slow adder through a channel of two, and waits whenever that is full.", passing_on},
        {"A stream", "co_yield scene;",
         "A coroutine gives values one by one, and awaits between them. It runs inside the job that reads it.",
         streaming},
        {"Cleaning up", "co_await finally(edit(), unlock());",
         "Cancel it. The job shows as cancelling until its clean-up has unlocked the scene.", cleaning_up},
    };
}

}  // namespace tw::ui
