find_package(nlohmann_json REQUIRED)
tabletop_test(cli tabletop::cli nlohmann_json::nlohmann_json)
