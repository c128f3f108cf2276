tickwork_tests(platform tickwork::platform)
