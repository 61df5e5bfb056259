# Only that they run: a test cannot know how busy its machine is.
add_test(NAME bench COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bench.js --quick simulator growth)
set_tests_properties(bench PROPERTIES ENVIRONMENT TABLETOP_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
