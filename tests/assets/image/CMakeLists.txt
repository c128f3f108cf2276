tickwork_tests(image tickwork::assets hwy::hwy OpenEXR::OpenEXR lib::lcms2)
