cmake_minimum_required(VERSION 3.28)
project(retarget LANGUAGES CXX)

find_package(tickwork REQUIRED)
add_executable(retarget main.cpp)
target_link_libraries(retarget PRIVATE tickwork::tools)
