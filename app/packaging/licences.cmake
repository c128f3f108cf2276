# Writes the licence index. It lists `named_packages`, and the packages that the files in `unclaimed` came from.

set(licences "${prefix}/share/doc/tickwork/licences")
file(REMOVE_RECURSE "${licences}")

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
    if(NOT bundled AND NOT package IN_LIST named_packages)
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
