#include "tools.hpp"

#include <tickwork/host/host.hpp>

namespace tw {

void add_builtin_tools(Host& host) {
    for (const auto make : {convert_images_tool, cook_textures_tool, pack_atlas_tool, pack_channels_tool,
                            optimize_models_tool, convert_audio_tool, audit_tool, run_command_tool}) {
        host.tools.add(make());
    }
}

}  // namespace tw
