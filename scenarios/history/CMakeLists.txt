find_package(nlohmann_json REQUIRED)
tabletop_library(history tabletop::runtime absl::inlined_vector nlohmann_json::nlohmann_json)
