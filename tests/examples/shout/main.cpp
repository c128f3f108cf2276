#include <cctype>

#include <tickwork/host/host.hpp>

struct Options {
    int marks = 1;
};

tw::Task<> shout(tw::Item& item, const Options& options) {
    auto text = co_await item.stage("Shouting", [&](tw::Work& work) {
        auto bytes = tw::read_file(item.input(), work);
        for (auto& byte : bytes) byte = std::toupper(byte);
        bytes.insert(bytes.end(), options.marks, '!');
        return bytes;
    });
    co_await item.write(".txt", [&](tw::Sink& sink) { sink.write(*text); });
}

int main(int argc, char** argv) {
    const tw::ToolInfo info{.name = "shout", .menu = "Text/Shout", .help = "Raises the voice.", .extensions = {".txt"}};
    tw::Host host;
    host.tools.add(tw::ToolOf<Options>(info)
                       .option("marks", &Options::marks, {.help = "Exclamation marks to add.", .min = 0, .max = 9})
                       .output(".txt")
                       .each(shout));
    return host.run(argc, argv);
}
