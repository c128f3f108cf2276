# A self-contained install: the editor, its libraries, Python, and what other projects need to link the host.

set(programs tickwork tickwork-import)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tickwork")
install(TARGETS ${programs} RUNTIME DESTINATION bin)

foreach(name base coro platform tool script assets import ui host)
    install(TARGETS tickwork_${name} ARCHIVE DESTINATION lib)
    install(DIRECTORY "$<TARGET_PROPERTY:tickwork_${name},SOURCE_DIR>/include/" DESTINATION include)
endforeach()
install(TARGETS tickwork_tools ARCHIVE DESTINATION lib)
# Panels draw with ImGui and tools log through spdlog, so their authors need the very same headers.
install(FILES "${imgui_INCLUDE_DIR}/imgui.h" "${imgui_INCLUDE_DIR}/imconfig.h" "${imgui_INCLUDE_DIR}/imgui_stdlib.h"
        DESTINATION include/tickwork/bundled)
install(DIRECTORY "${imgui_INCLUDE_DIR}/spdlog" "${imgui_INCLUDE_DIR}/fmt" DESTINATION include/tickwork/bundled)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tickwork-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES tickwork-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/tickwork-config-version.cmake"
        DESTINATION lib/cmake/tickwork)

install(FILES tickwork.desktop DESTINATION share/applications)
install(FILES tickwork.svg DESTINATION share/icons/hicolor/scalable/apps)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/tickwork)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md" DESTINATION share/doc/tickwork)

cmake_path(GET imgui_INCLUDE_DIR PARENT_PATH environment)
install(CODE "set(environment \"${environment}\")
              set(programs \"$<TARGET_FILE:tickwork>;$<TARGET_FILE:tickwork-import>\")
              set(checkout \"${PROJECT_SOURCE_DIR}\")
              set(CMAKE_STRIP \"${CMAKE_STRIP}\")
              set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")")
install(SCRIPT bundle.cmake)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "tickwork-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
