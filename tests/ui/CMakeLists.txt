tickwork_tests(ui tickwork::ui)
