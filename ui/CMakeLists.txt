tickwork_library(ui)
target_link_libraries(tickwork_ui PUBLIC tickwork::script lib::imgui PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tickwork_ui PUBLIC IMGUI_DEFINE_MATH_OPERATORS)
target_precompile_headers(tickwork_ui PRIVATE ${tickwork_standard_headers} <imgui.h> <imgui_internal.h>)

# Inter is part of the program, so an installed editor needs no font path.
set_source_files_properties(src/kit/inter.cpp PROPERTIES
    COMPILE_OPTIONS "--embed-dir=${TICKWORK_FONT_DIR};-Wno-c23-extensions"
    SKIP_PRECOMPILE_HEADERS ON)

# Help finds the manual where an install has it.
file(MAKE_DIRECTORY "${tickwork_BINARY_DIR}/share/doc/tickwork")
foreach(part docs README.md CHANGELOG.md)
    file(CREATE_LINK "${tickwork_SOURCE_DIR}/${part}" "${tickwork_BINARY_DIR}/share/doc/tickwork/${part}" SYMBOLIC)
endforeach()

# The model knows nothing of Dear ImGui, whose header would fail here by including a file of this name.
file(GLOB model CONFIGURE_DEPENDS src/model/*.cpp)
set_source_files_properties(${model} PROPERTIES
    COMPILE_DEFINITIONS IMGUI_USER_CONFIG="the-model-must-not-use-imgui"
    SKIP_PRECOMPILE_HEADERS ON)
