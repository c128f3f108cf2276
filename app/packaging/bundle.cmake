# Copies the environment's libraries that `programs` load into the install, with the licence of each.
# The C library and the GL driver are always the system's.
cmake_minimum_required(VERSION 3.28)

set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
set(licences "${prefix}/share/doc/tickwork/licences")

# ImGui is linked against SDL 2, a thin layer that loads SDL 3 by name and ends the program without it.
set(loaded_by_name "${environment}/lib/libSDL3.so.0")
set(compiled_in assimp cli11 font-inter libhwy nlohmann_json tomlplusplus)

file(GET_RUNTIME_DEPENDENCIES
    EXECUTABLES ${programs}
    MODULES ${loaded_by_name}
    DIRECTORIES "${environment}/lib"
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mvec|pthread|resolv|rt|util)\\.so"
    RESOLVED_DEPENDENCIES_VAR libraries)

file(REMOVE_RECURSE "${prefix}/lib/tickwork" "${licences}")
file(MAKE_DIRECTORY "${prefix}/lib/tickwork")
set(unclaimed "")
foreach(library IN LISTS libraries loaded_by_name)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" real)
    file(COPY_FILE "${real}" "${prefix}/lib/tickwork/${name}")
    cmake_path(GET real FILENAME real_name)
    list(APPEND unclaimed "${real_name}")
endforeach()

# conda-meta has a record for each package, with its files and its licence.
set(index "| Package | Version | Licence |\n|---|---|---|\n")
file(GLOB records "${environment}/conda-meta/*.json")
foreach(path IN LISTS records)
    file(READ "${path}" record)
    string(REGEX REPLACE "^.*/(.*)-([^-]*)-[^-]*$" "\\1" package "${path}")
    set(version "${CMAKE_MATCH_2}")
    set(bundled OFF)
    foreach(name IN LISTS unclaimed)
        string(FIND "${record}" "\"lib/${name}\"" position)
        if(position GREATER -1)
            list(REMOVE_ITEM unclaimed "${name}")
            set(bundled ON)
        endif()
    endforeach()
    if(NOT bundled AND NOT package IN_LIST compiled_in)
        continue()
    endif()

    string(JSON licence GET "${record}" license)
    if(licence MATCHES "(^|[^L])GPL" AND NOT licence MATCHES "WITH GCC-exception| OR FTL")
        message(FATAL_ERROR "${package} is under ${licence}, which Tickwork does not bundle.")
    endif()
    string(JSON unpacked GET "${record}" extracted_package_dir)
    if(NOT EXISTS "${unpacked}/info")
        message(FATAL_ERROR "The licence of ${package} is gone from the package cache. Delete .env and try again.")
    endif()
    file(GLOB texts "${unpacked}/info/licenses/*" "${unpacked}/share/licenses/*")
    if(texts)
        file(COPY ${texts} DESTINATION "${licences}/${package}")
    endif()
    string(APPEND index "| ${package} | ${version} | ${licence} |\n")
endforeach()

if(unclaimed)
    message(FATAL_ERROR "These libraries belong to no package of the environment: ${unclaimed}")
endif()
file(WRITE "${licences}/README.md" "# Bundled software

Each folder here holds a package's licence. SQLite is in the public domain. FreeType is used under the FreeType License:
portions of this software are copyright © The FreeType Project (www.freetype.org). All rights reserved.

${index}")
