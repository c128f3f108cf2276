tickwork_tests(tool tickwork::tool)

# The edit tests make these calls fail, or kill the process at one: see edit_fixture.cpp.
foreach(call IN ITEMS renameat renameat2 linkat unlink mkdir rmdir chmod write fsync syncfs)
    target_link_options(tool_tests PRIVATE "LINKER:--wrap=${call}")
endforeach()
