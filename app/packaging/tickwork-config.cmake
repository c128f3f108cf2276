# Defines tickwork::tools, host, ui, assets, tool, platform, coro and base from an installed Tickwork.
# The libraries that they use come from the install too, so they add no targets that could clash with yours.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(TARGET tickwork::host)
    return()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
    set(tickwork_FOUND FALSE)
    set(tickwork_NOT_FOUND_MESSAGE "Tickwork needs GCC 15 or later, and this is GCC ${CMAKE_CXX_COMPILER_VERSION}.")
    return()
endif()

function(tickwork_import_libraries)
    get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)
    file(GLOB bundled "${prefix}/lib/tickwork/*.so*")

    set(base_links ${bundled})
    set(platform_links tickwork::base Threads::Threads ${bundled})
    set(coro_links Threads::Threads)
    set(tool_links tickwork::coro tickwork::platform ${bundled})
    set(assets_links tickwork::platform ${bundled})
    set(import_links tickwork::tool tickwork::assets)
    set(script_links tickwork::tool)
    set(ui_links tickwork::script)
    set(host_links tickwork::ui tickwork::import)
    set(tools_links tickwork::host)
    foreach(name base coro platform tool script assets import ui host tools)
        add_library(tickwork::${name} STATIC IMPORTED)
        set_target_properties(tickwork::${name} PROPERTIES
            IMPORTED_LOCATION "${prefix}/lib/libtickwork_${name}.a"
            INTERFACE_COMPILE_FEATURES cxx_std_20
            INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
            INTERFACE_LINK_LIBRARIES "${${name}_links}")
    endforeach()
    set_property(TARGET tickwork::base PROPERTY INTERFACE_LINK_OPTIONS "LINKER:--as-needed")
    set_property(TARGET tickwork::ui APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include/tickwork/bundled")
    set_property(TARGET tickwork::ui PROPERTY INTERFACE_COMPILE_DEFINITIONS
        SPDLOG_SHARED_LIB SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL FMT_SHARED)
endfunction()

tickwork_import_libraries()
