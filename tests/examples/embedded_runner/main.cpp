// Follows the examples of docs/coroutines.md in one file. It exits with 0 if each gives what it should.

bool unlocks_after_a_cancel() {
    const auto locked = std::make_shared<bool>(false);
    tw::Runner runner;
    const auto job = runner.start("Edit", edit_scene(locked));
    while (!job.waiting_on().starts_with("a delay")) runner.sleep(runner.update(4ms), 1ms);
    const bool was_locked = *locked;
    job.cancel();
    runner.run();
    return was_locked && !*locked;
}

int main() {
    tw::Runner runner;
    auto sum = runner.start("Survey", survey({"a", "b c"}));
    auto words = runner.start("Count", count_book(tw::Semaphore(1)));
    int attempts = 0;
    auto third = runner.start("Retry", retry(5, [&]() -> tw::Task<int> {
                                  if (++attempts < 3) throw std::runtime_error("busy");
                                  co_return attempts;
                              }));
    SearchBox box(runner);
    box.on_typed("ro");
    box.on_typed("rock");
    runner.run();
    const bool right = host_loop() == 3 && sum.result() == 'a' + 'b' + ' ' + 'c' && words.result() == 6 &&
                       third.result() == 3 && box.searched == std::vector<std::string>{"rock"} &&
                       unlocks_after_a_cancel();
    return right ? 0 : 1;
}
