# Copies Python with Pillow and numpy, the `tickwork` package and the standard scripts into the install.
# The interpreter and its modules find their files by relative paths, so the copy keeps the environment's layout.

set(python "${bundle}/python")
file(REAL_PATH "${environment}/bin/python3" interpreter)
cmake_path(GET interpreter FILENAME versioned_name)
set(standard_library "lib/${versioned_name}")

# Regular expressions for the files that stay behind, as paths from the standard library's folder.
set(left_out
    "__pycache__/"
    # GNU Readline is under the GPL, and that is the only licence text in libuuid's package. `uuid` works without it.
    "^lib-dynload/(readline|_uuid)\\."
    # Tk and curses
    "^(idlelib|tkinter|turtledemo|curses)/" "^turtle\\.py$" "/(_tkinter|_imagingtk|_curses|_curses_panel)\\."
    # Tests
    "(^|/)(tests?|_examples)/" "/conftest\\.py$"
    "^lib-dynload/(_test|_ctypes_test|_?xx)" "/numpy/_core/(.*_tests|_simd)\\."
    # For building and installing packages
    "^(ensurepip|config-[^/]*)/" "^_sysconfigdata.*(_conda_|\\.orig$)" "/numpy/_core/(include|lib)/" "\\.(a|c|h|pxd)$")

set(source "${environment}/${standard_library}")
file(GLOB_RECURSE files RELATIVE "${source}" "${source}/*")
set(package_files ${files})
list(FILTER files EXCLUDE REGEX "^site-packages/")
list(FILTER package_files INCLUDE REGEX "^site-packages/(PIL|numpy|(pillow|numpy)-[^/]*\\.dist-info)/")
list(APPEND files ${package_files})
foreach(pattern IN LISTS left_out)
    list(FILTER files EXCLUDE REGEX "${pattern}")
endforeach()

message(STATUS "Installing: ${python}")
set(modules "")
foreach(file IN LISTS files)
    set(copy "${python}/${standard_library}/${file}")
    cmake_path(GET copy PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    if(file MATCHES "\\.so$")
        copy_stripped("${source}/${file}" "${copy}")
        list(APPEND modules "${source}/${file}")
    else()
        file(COPY_FILE "${source}/${file}" "${copy}")
    endif()
endforeach()
file(MAKE_DIRECTORY "${python}/bin")
copy_stripped("${interpreter}" "${python}/bin/python3")
bundle_libraries("${python}/lib" PROGRAMS "${interpreter}" MODULES ${modules})

# A script left by an earlier version would still be in the menus.
file(REMOVE_RECURSE "${prefix}/share/tickwork/python" "${prefix}/share/tickwork/scripts")
file(INSTALL "${checkout}/core/script/python" "${checkout}/app/scripts" DESTINATION "${prefix}/share/tickwork"
     PATTERN __pycache__ EXCLUDE)
