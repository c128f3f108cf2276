tickwork_library(base)
target_link_libraries(tickwork_base PRIVATE lib::utf8proc lib::xxhash)
