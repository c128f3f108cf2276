tickwork_tests(model tickwork::assets)
