cmake_minimum_required(VERSION 3.28)
project(tickwork VERSION 0.1.0 DESCRIPTION "A host for editor tools that never freeze the editor" LANGUAGES CXX)

option(TICKWORK_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Options are structs filled with designated initialisers, which leave members out on purpose.
add_compile_options(-Wall -Wextra -Wshadow=local -Wno-missing-field-initializers)

# Parsing these again for every file would take a third of a cold build.
set(tickwork_standard_headers <algorithm> <chrono> <filesystem> <format> <functional> <map> <memory> <mutex> <optional>
    <span> <stop_token> <string> <thread> <unordered_map> <variant> <vector>)

function(tickwork_allow_in_shared_library target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # Without this, GCC inlines less in such code.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endfunction()

# Defines tickwork::NAME from the current folder's include/ and src/.
function(tickwork_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(tickwork_${name} STATIC ${sources})
    add_library(tickwork::${name} ALIAS tickwork_${name})
    set_target_properties(tickwork_${name} PROPERTIES EXPORT_NAME ${name})
    tickwork_allow_in_shared_library(tickwork_${name})
    target_compile_features(tickwork_${name} PUBLIC cxx_std_20)
    target_include_directories(tickwork_${name}
        PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>"
        PRIVATE src)
endfunction()

include(third_party/libraries.cmake)

add_subdirectory(core/base)
add_subdirectory(core/coro)
add_subdirectory(core/platform)
add_subdirectory(core/tool)
add_subdirectory(core/script)
add_subdirectory(core/assets)
add_subdirectory(ui)
add_subdirectory(app)

if(TICKWORK_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
