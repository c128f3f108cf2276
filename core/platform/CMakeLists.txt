tickwork_library(platform)
target_link_libraries(tickwork_platform
    PUBLIC tickwork::base Threads::Threads
    PRIVATE lib::uv Fontconfig::Fontconfig $<COMPILE_ONLY:lib::SDL3>)
target_precompile_headers(tickwork_platform PRIVATE ${tickwork_standard_headers})

# Inside another project, there is no install to find our other files in.
set(build_folder "")
if(NOT PROJECT_IS_TOP_LEVEL)
    set(build_folder "${tickwork_BINARY_DIR}")
endif()
target_compile_definitions(tickwork_platform PRIVATE TICKWORK_BUILD_FOLDER="${build_folder}")
