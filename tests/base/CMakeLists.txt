tickwork_tests(base tickwork::base)
