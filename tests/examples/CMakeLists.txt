set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_subdirectory(${examples} build)

add_test(NAME example_scenario COMMAND box-office run ${examples}/opening-night.toml)

add_test(NAME example_check COMMAND box-office run ${examples}/opening-night.toml --set settings.memtable_size=4MiB)
set_tests_properties(example_check PROPERTIES PASS_REGULAR_EXPRESSION "replayed [0-9]+ records")

add_test(NAME example_property COMMAND takings-property)
set_tests_properties(example_property PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=4 max_size=12")

# That it also configures as a project of its own, with Tabletop inside it.
add_test(NAME example_project COMMAND ${CMAKE_COMMAND} -S ${examples} -B ${CMAKE_CURRENT_BINARY_DIR}/alone
         -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DTABLETOP_DIR=${PROJECT_SOURCE_DIR})
