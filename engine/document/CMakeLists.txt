find_package(tomlplusplus REQUIRED)
tabletop_library(document tabletop::runtime tomlplusplus::tomlplusplus)
