tickwork_library(import)
target_link_libraries(tickwork_import PUBLIC tickwork::tool tickwork::assets)
target_compile_definitions(tickwork_import PRIVATE TICKWORK_ASSIMP_VERSION="${assimp_VERSION}")

# Of Assimp, it uses only the vectors and quaternions in the headers.
file(GLOB sources CONFIGURE_DEPENDS program/*.cpp)
add_executable(tickwork-import ${sources})
target_link_libraries(tickwork-import PRIVATE tickwork::assets lib::assimp lib::meshoptimizer nlohmann_json::nlohmann_json)
# It starts once for each model, and needs none of the codecs that core/assets links.
target_link_options(tickwork-import PRIVATE LINKER:--as-needed)
target_precompile_headers(tickwork-import PRIVATE ${tickwork_standard_headers})
# As in core/assets, so that outputs are the same bytes on every processor.
target_compile_options(tickwork-import PRIVATE -ffp-contract=off)
