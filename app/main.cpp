#include <tickwork/host/host.hpp>

#include "sample/sample.hpp"

int main(int argc, char** argv) {
    tw::Host host;
    host.name = "tickwork";
    host.title = "Tickwork";
    host.has_scripts = true;
    tw::add_builtin_tools(host);
    host.sample = tw::sample_project();
    return host.run(argc, argv);
}
