#include <tickwork/host/host.hpp>

#include "sample/sample.hpp"
#include "tools/tools.hpp"

int main(int argc, char** argv) {
    tw::Host host;
    for (const auto make :
         {tw::convert_images_tool, tw::cook_textures_tool, tw::pack_atlas_tool, tw::pack_channels_tool,
          tw::optimize_models_tool, tw::convert_audio_tool, tw::audit_tool, tw::run_command_tool}) {
        host.tools.add(make());
    }
    host.sample = tw::sample_project();
    return host.run(argc, argv);
}
