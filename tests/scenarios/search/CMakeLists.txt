find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
tabletop_test(search tabletop::cli tabletop::test_support rapidcheck nlohmann_json::nlohmann_json)

add_test(NAME shards COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/shards_test.sh $<TARGET_FILE:tabletop>)
