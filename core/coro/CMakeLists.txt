# This folder stands alone: another project may add_subdirectory() it and link tickwork::coro.
cmake_minimum_required(VERSION 3.20)
project(tickwork_coro LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    message(FATAL_ERROR "GCC ${CMAKE_CXX_COMPILER_VERSION} destroys some temporaries in a co_await twice. "
                        "Use a newer GCC or Clang; ./run installs one.")
endif()

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(tickwork_coro STATIC ${sources})
add_library(tickwork::coro ALIAS tickwork_coro)
set_target_properties(tickwork_coro PROPERTIES EXPORT_NAME coro)
target_compile_features(tickwork_coro PUBLIC cxx_std_20)
target_include_directories(tickwork_coro
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(tickwork_coro PUBLIC Threads::Threads)
