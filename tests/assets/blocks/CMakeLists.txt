tickwork_tests(blocks tickwork::assets hwy::hwy)
