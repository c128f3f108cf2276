tickwork_tests(thumbnails tickwork::host tickwork::assets)
target_include_directories(thumbnails_tests PRIVATE ../../app/src)
