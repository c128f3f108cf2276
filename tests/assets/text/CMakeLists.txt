tickwork_tests(text_file tickwork::assets)
