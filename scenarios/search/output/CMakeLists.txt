find_package(nlohmann_json REQUIRED)
tabletop_library(search_output tabletop::search tabletop::report nlohmann_json::nlohmann_json)
