tickwork_library(base)
