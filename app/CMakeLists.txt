tickwork_library(host)
target_link_libraries(tickwork_host
    PUBLIC tickwork::tool spdlog::spdlog
    PRIVATE tickwork::assets CLI11::CLI11 nlohmann_json::nlohmann_json)
target_precompile_headers(tickwork_host PRIVATE ${tickwork_standard_headers})
# It runs once, and full optimisation would double its long compile.
set_source_files_properties(src/terminal/arguments.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> COMPILE_DEFINITIONS TICKWORK_VERSION="${PROJECT_VERSION}")

if(TARGET tickwork::ui)
    target_link_libraries(tickwork_host PUBLIC tickwork::ui)
endif()
include(src/editor/editor.cmake OPTIONAL)
file(GLOB editor CONFIGURE_DEPENDS src/editor/editor.cpp)
if(editor)
    set_source_files_properties(src/host.cpp PROPERTIES COMPILE_DEFINITIONS TICKWORK_HAS_EDITOR)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS tools/*.cpp sample/*.cpp)
add_executable(tickwork main.cpp ${sources})
target_include_directories(tickwork PRIVATE . tools "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tickwork PRIVATE tickwork::host tickwork::assets)
target_precompile_headers(tickwork PRIVATE ${tickwork_standard_headers} <tickwork/tool/tool.hpp>)

file(GLOB import CONFIGURE_DEPENDS import/CMakeLists.txt)
if(import)
    add_subdirectory(import)
    target_link_libraries(tickwork_host PRIVATE $<TARGET_NAME_IF_EXISTS:tickwork::import>)
    target_link_libraries(tickwork PRIVATE $<TARGET_NAME_IF_EXISTS:tickwork::import>)
    add_dependencies(tickwork tickwork-import)
endif()

file(GLOB sample CONFIGURE_DEPENDS sample/*.cpp)
if(sample)
    set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS TICKWORK_HAS_SAMPLE)
endif()

# tools/NAME.cpp defines tw::NAME_tool().
file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
foreach(tool IN LISTS tools)
    cmake_path(GET tool STEM name)
    string(APPEND declarations "Tool ${name}_tool();\n")
    string(APPEND additions "    tools.add(${name}_tool());\n")
endforeach()
file(CONFIGURE OUTPUT built_in_tools.hpp CONTENT
    "namespace tw {\n@declarations@inline void add_built_in_tools(Registry& tools) {\n@additions@}\n}\n")
