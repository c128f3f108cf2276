add_subdirectory(import)

tickwork_library(host)
target_link_libraries(tickwork_host
    PUBLIC tickwork::tool spdlog::spdlog tickwork::ui
    PRIVATE tickwork::assets CLI11::CLI11 nlohmann_json::nlohmann_json glfw glad::glad
            tickwork::import)
# glad declares GL, so GLFW must not.
target_compile_definitions(tickwork_host PRIVATE GLFW_INCLUDE_NONE)
target_precompile_headers(tickwork_host PRIVATE ${tickwork_standard_headers})
# It runs once, and full optimisation would double its long compile.
set_source_files_properties(src/terminal/arguments.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> COMPILE_DEFINITIONS TICKWORK_VERSION="${PROJECT_VERSION}")

add_dependencies(tickwork_host tickwork-import)

add_subdirectory(tools)

file(GLOB sources CONFIGURE_DEPENDS sample/*.cpp)
add_executable(tickwork main.cpp ${sources})
target_include_directories(tickwork PRIVATE .)
target_link_libraries(tickwork PRIVATE tickwork::tools tickwork::assets)
target_precompile_headers(tickwork PRIVATE ${tickwork_standard_headers} <tickwork/tool/tool.hpp>)

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(packaging)
else()
    set_target_properties(tickwork PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
