find_package(nlohmann_json REQUIRED)
tabletop_library(report tabletop::runner nlohmann_json::nlohmann_json)
