target_link_libraries(tickwork_host PRIVATE glfw glad::glad Fontconfig::Fontconfig)
# glad declares GL, so GLFW must not.
target_compile_definitions(tickwork_host PRIVATE GLFW_INCLUDE_NONE)
