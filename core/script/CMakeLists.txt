tickwork_library(script)
target_link_libraries(tickwork_script PUBLIC tickwork::tool)
target_precompile_headers(tickwork_script PRIVATE ${tickwork_standard_headers})

# The build folder is laid out like an install, so that a program in it finds the package and the standard scripts.
file(MAKE_DIRECTORY "${tickwork_BINARY_DIR}/share/tickwork")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/python" "${tickwork_BINARY_DIR}/share/tickwork/python" SYMBOLIC)
file(CREATE_LINK "${tickwork_SOURCE_DIR}/app/scripts" "${tickwork_BINARY_DIR}/share/tickwork/scripts" SYMBOLIC)
