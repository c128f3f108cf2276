# Copies what `programs` need from the environment into the install: their libraries, Python, and the licence of each.
# The C library and the GL driver are always the system's.
cmake_minimum_required(VERSION 3.28)
if(POLICY CMP0207)
    cmake_policy(SET CMP0207 NEW)
endif()

set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH prefix NORMALIZE)
set(bundle "${prefix}/lib/tickwork")

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(copy_stripped from to)
    run("${CMAKE_STRIP}" --strip-unneeded -o "${to}" "${from}")
endfunction()

# Fills `folder` with the libraries that PROGRAMS and MODULES load, and with the EXTRA ones, and adds their files to
# `unclaimed`. A file that is in the install already, under any name, gets a link instead of a second copy.
function(bundle_libraries folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROGRAMS;MODULES;EXTRA")
    file(GET_RUNTIME_DEPENDENCIES
        EXECUTABLES ${arg_PROGRAMS}
        MODULES ${arg_MODULES} ${arg_EXTRA}
        DIRECTORIES "${environment}/lib"
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mvec|pthread|resolv|rt|util)\\.so"
        RESOLVED_DEPENDENCIES_VAR libraries)

    file(MAKE_DIRECTORY "${folder}")
    foreach(library IN LISTS libraries arg_EXTRA)
        cmake_path(GET library FILENAME name)
        file(REAL_PATH "${library}" real)
        cmake_path(GET real FILENAME real_name)
        get_property(copy GLOBAL PROPERTY "copy of ${real_name}")
        if(copy)
            cmake_path(RELATIVE_PATH copy BASE_DIRECTORY "${folder}")
            file(CREATE_LINK "${copy}" "${folder}/${name}" SYMBOLIC)
        else()
            copy_stripped("${real}" "${folder}/${name}")
            set_property(GLOBAL PROPERTY "copy of ${real_name}" "${folder}/${name}")
            list(APPEND unclaimed "${real_name}")
        endif()
    endforeach()
    return(PROPAGATE unclaimed)
endfunction()

file(REMOVE_RECURSE "${bundle}")
set(unclaimed "")
# SDL 3 is loaded by name, both to play sound and by the SDL 2 that ImGui is linked against. It loads the system's
# libpulse, which matches the system's sound server.
bundle_libraries("${bundle}" PROGRAMS ${programs} EXTRA "${environment}/lib/libSDL3.so.0")
include("${CMAKE_CURRENT_LIST_DIR}/python.cmake")

run("${environment}/bin/python3" -I -B "${CMAKE_CURRENT_LIST_DIR}/use_system_paths.py" "${environment}" "${bundle}")
run("${bundle}/python/bin/python3" -I -B "${CMAKE_CURRENT_LIST_DIR}/write_bytecode.py" "${prefix}")

# These are compiled into the programs or copied as folders, so no library leads to them.
set(named_packages assimp cli11 font-inter libhwy nlohmann_json tomlplusplus python numpy pillow)
include("${CMAKE_CURRENT_LIST_DIR}/licences.cmake")
