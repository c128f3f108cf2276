tickwork_tests(image tickwork::assets hwy::hwy)
