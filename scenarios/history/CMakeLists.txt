find_package(nlohmann_json REQUIRED)
tabletop_library(history tabletop::runtime absl::inlined_vector absl::node_hash_map nlohmann_json::nlohmann_json)
