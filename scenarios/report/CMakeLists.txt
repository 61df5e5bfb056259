find_package(nlohmann_json REQUIRED)
tabletop_library(report tabletop::console tabletop::runner nlohmann_json::nlohmann_json)
