find_package(OpenSSL 3 REQUIRED)
tabletop_library(security tabletop::runtime OpenSSL::SSL)
