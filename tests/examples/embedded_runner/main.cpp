// Follows the examples of docs/coroutines.md in one file. It exits with 0 if each gives what it should.

int main() {
    tw::Runner runner;
    auto sum = runner.start("Survey", survey({"a", "b c"}));
    SearchBox box(runner);
    box.on_typed("ro");
    box.on_typed("rock");
    runner.run();
    const bool right =
        host_loop() == 3 && sum.result() == 'a' + 'b' + ' ' + 'c' && box.searched == std::vector<std::string>{"rock"};
    return right ? 0 : 1;
}
