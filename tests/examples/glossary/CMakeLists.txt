cmake_minimum_required(VERSION 3.28)
project(glossary LANGUAGES CXX)

find_package(tickwork REQUIRED)
add_executable(glossary main.cpp)
target_link_libraries(glossary PRIVATE tickwork::host)
