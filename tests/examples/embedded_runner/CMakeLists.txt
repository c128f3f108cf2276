# A project that takes the runner alone, with nothing but a compiler.
cmake_minimum_required(VERSION 3.20)
project(embedded_runner LANGUAGES CXX)

set(TICKWORK_DIR "${PROJECT_SOURCE_DIR}/../../.." CACHE PATH "A checkout of Tickwork")
add_subdirectory("${TICKWORK_DIR}/core/coro" coro)

# The program is the guide's examples, in the order in which it gives them, and then main.cpp.
set(guide "${TICKWORK_DIR}/docs/coroutines.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${guide}" main.cpp)
file(READ "${guide}" text)
string(REGEX REPLACE "```cpp\n([^`]*)```" "*/\n\\1/*" code "${text}")
file(READ main.cpp main)
file(WRITE "${PROJECT_BINARY_DIR}/guide.cpp" "/*${code}*/\n${main}")

add_executable(guide "${PROJECT_BINARY_DIR}/guide.cpp")
target_link_libraries(guide PRIVATE tickwork::coro)

# A game's plug-in takes it like this.
add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE tickwork::coro)
