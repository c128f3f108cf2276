# The runner and its tests as one program, for any target. GoogleTest comes from Debian's sources.
cmake_minimum_required(VERSION 3.28)
project(runner_alone LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Parsing the standard headers once, and not for each file, saves most of the time.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(../../core/coro coro)
target_compile_options(tickwork_coro PRIVATE -O2 -Wall -Wextra -Wno-missing-field-initializers -Werror)

set(gtest /usr/src/googletest/googletest)
set(gmock /usr/src/googletest/googlemock)
file(GLOB tests ../../tests/coro/*.cpp)
set(framework ${gtest}/src/gtest-all.cc ${gmock}/src/gmock-all.cc ${gmock}/src/gmock_main.cc)
set_source_files_properties(${framework} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(coro_tests ${tests} ${framework})
target_include_directories(coro_tests SYSTEM PRIVATE ${gtest} ${gtest}/include ${gmock} ${gmock}/include)
# A unity build makes each test file a header, in which GCC warns of unnamed namespaces.
target_compile_options(coro_tests PRIVATE -Wno-subobject-linkage)
# Not the C library: an old one, linked statically, loses its thread functions.
target_link_libraries(coro_tests PRIVATE tickwork::coro -static-libstdc++ -static-libgcc)
if(MINGW)
    target_compile_options(coro_tests PRIVATE -Wa,-mbig-obj)
    target_link_options(coro_tests PRIVATE -static)
endif()
