tickwork_tests(sound tickwork::assets)
