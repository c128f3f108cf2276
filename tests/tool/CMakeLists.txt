tickwork_tests(tool tickwork::tool)
