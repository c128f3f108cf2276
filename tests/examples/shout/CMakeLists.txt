cmake_minimum_required(VERSION 3.28)
project(shout LANGUAGES CXX)

find_package(tickwork REQUIRED)
add_executable(shout main.cpp)
target_link_libraries(shout PRIVATE tickwork::host)
