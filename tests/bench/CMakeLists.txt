find_package(benchmark REQUIRED)
add_executable(tabletop-bench simulator_bench.cc)
target_link_libraries(tabletop-bench PRIVATE tabletop::search benchmark::benchmark_main)

# Only that it runs: a test cannot know how busy its machine is.
add_test(NAME bench COMMAND tabletop-bench --benchmark_filter=RandomSeeds/1/)
set_tests_properties(bench PROPERTIES PASS_REGULAR_EXPRESSION "operations_per_seed")
