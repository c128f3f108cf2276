// A host with the least that a C++ tool can do, for suite_scripts.py to set beside the same tool in Python.

#include <tickwork/host/host.hpp>

namespace {

tw::Task<> copy(tw::Item& item, const tw::NoOptions& /*options*/) {
    co_await item.write(".txt", [&](tw::Sink& sink, tw::Work& work) { sink.write(tw::read_file(item.input(), work)); });
}

}  // namespace

int main(int argc, char** argv) {
    tw::Host host;
    host.has_scripts = true;
    host.tools.add(tw::ToolOf({.name = "copy-in-cpp", .libraries = "none"}).output(".txt").each(copy));
    return host.run(argc, argv);
}
