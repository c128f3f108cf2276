# This folder stands alone: another project may add_subdirectory() it and link tickwork::coro.
cmake_minimum_required(VERSION 3.20)
project(tickwork_coro LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    message(FATAL_ERROR "GCC ${CMAKE_CXX_COMPILER_VERSION} destroys some temporaries in a co_await twice. "
                        "Use a newer GCC or Clang; ./run installs one.")
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Clang ${CMAKE_CXX_COMPILER_VERSION} is too old. Use Clang 16 or later, or GCC 13 or later.")
endif()

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(tickwork_coro STATIC ${sources})
add_library(tickwork::coro ALIAS tickwork_coro)
set_target_properties(tickwork_coro PROPERTIES EXPORT_NAME coro POSITION_INDEPENDENT_CODE ON)
# Without this, GCC inlines less in code that may go into a shared library.
target_compile_options(tickwork_coro PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_compile_features(tickwork_coro PUBLIC cxx_std_20)
target_include_directories(tickwork_coro
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(tickwork_coro PUBLIC Threads::Threads)
