# Each folder here is a project of its own. tests/e2e/test_install.py builds shout, glossary and retarget against an install.

cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH tools)
set(gcc "${CMAKE_CXX_COMPILER}")
set(clang "${tools}/clang++-22")
foreach(compiler gcc clang)
    add_test(NAME examples.embedded_runner.${compiler}
        COMMAND "${CMAKE_CTEST_COMMAND}"
            --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/embedded_runner" "${CMAKE_CURRENT_BINARY_DIR}/${compiler}"
            --build-generator "${CMAKE_GENERATOR}" --build-makeprogram "${CMAKE_MAKE_PROGRAM}" --build-noclean
            --build-options "-DCMAKE_CXX_COMPILER=${${compiler}}" "-DCMAKE_BUILD_RPATH=${CMAKE_BUILD_RPATH}"
                "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Werror"
                -DCMAKE_CXX_SCAN_FOR_MODULES=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
            --test-command guide)
    set_tests_properties(examples.embedded_runner.${compiler} PROPERTIES LABELS examples)
endforeach()

# Never built: it gives clang-tidy the other examples' compile commands.
add_library(examples OBJECT EXCLUDE_FROM_ALL shout/main.cpp glossary/main.cpp)
target_link_libraries(examples PRIVATE tickwork::host)

# tests/e2e/test_commands.py drives this one.
add_executable(retarget retarget/main.cpp)
target_link_libraries(retarget PRIVATE tickwork::tools)
