add_executable(awkward_host awkward_host.cpp)
target_link_libraries(awkward_host PRIVATE tickwork::host)
target_compile_options(awkward_host PRIVATE -O0)
