tickwork_library(platform)
target_link_libraries(tickwork_platform PUBLIC tickwork::base Threads::Threads PRIVATE lib::uv Fontconfig::Fontconfig)
target_precompile_headers(tickwork_platform PRIVATE ${tickwork_standard_headers})
