tickwork_library(tool)
target_link_libraries(tickwork_tool
    PUBLIC tickwork::platform tickwork::coro
    PRIVATE lib::sqlite3 tomlplusplus::tomlplusplus)
target_precompile_headers(tickwork_tool PRIVATE ${tickwork_standard_headers})
