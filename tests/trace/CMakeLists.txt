tickwork_tests(trace tickwork::host)
target_include_directories(trace_tests PRIVATE "${PROJECT_SOURCE_DIR}/app/src")
