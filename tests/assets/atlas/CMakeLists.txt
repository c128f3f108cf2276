tickwork_tests(atlas tickwork::assets)
