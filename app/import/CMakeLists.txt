tickwork_library(import)
target_link_libraries(tickwork_import PUBLIC tickwork::tool tickwork::assets)
target_compile_definitions(tickwork_import PRIVATE TICKWORK_ASSIMP_VERSION="${assimp_VERSION}")

# Only this program loads Assimp.
file(GLOB sources CONFIGURE_DEPENDS program/*.cpp)
add_executable(tickwork-import ${sources})
target_link_libraries(tickwork-import PRIVATE tickwork::base lib::assimp)
