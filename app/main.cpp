#include <tickwork/host/host.hpp>

#include "built_in_tools.hpp"
#include "sample/sample.hpp"

int main(int argc, char** argv) {
    tw::Host host;
    tw::add_built_in_tools(host.tools);
#ifdef TICKWORK_HAS_SAMPLE
    host.sample = tw::sample_project();
#endif
    return host.run(argc, argv);
}
