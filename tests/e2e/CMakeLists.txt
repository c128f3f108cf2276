# Each test_*.py drives the built program as a user would. conftest.py has the fixtures.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME e2e.${name} COMMAND Python3::Interpreter -B -m pytest -q -rs -p no:cacheprovider "${script}")
    set_tests_properties(e2e.${name} PROPERTIES
        LABELS e2e
        FIXTURES_REQUIRED npm_packages
        ENVIRONMENT "TICKWORK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tickwork"
        SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
# It builds three programs against an install, and shares the cores with other tests meanwhile.
set_tests_properties(e2e.test_install PROPERTIES TIMEOUT 900)
# A slow download counts against this time limit, and no test's.
add_test(NAME e2e.npm_packages COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/peers.py")
set_tests_properties(e2e.npm_packages PROPERTIES LABELS e2e FIXTURES_SETUP npm_packages TIMEOUT 3600)
