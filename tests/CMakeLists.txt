tickwork_find_package(GTest CONFIG)
tickwork_find_package(benchmark CONFIG)
tickwork_find_package(Python3 COMPONENTS Interpreter)
include(GoogleTest)

# Tests check behaviour, not speed, and unoptimised they compile several times faster.
add_library(test_support STATIC support/temp_folder.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC GTest::gmock_main GTest::gmock tickwork::base)
target_compile_options(test_support PUBLIC -O0)
target_precompile_headers(test_support PRIVATE ${tickwork_standard_headers} <gmock/gmock.h>)

add_custom_target(unit_tests)

# Builds the current folder's files as NAME_tests, linked with the given libraries and labelled NAME for `ctest -L`.
function(tickwork_tests name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        target_precompile_headers(${name}_tests REUSE_FROM test_support)
    endif()
    add_dependencies(unit_tests ${name}_tests)
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt assets/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()
