tickwork_tests(script tickwork::script)
