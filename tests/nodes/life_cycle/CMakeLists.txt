tabletop_test(life_cycle tabletop::runner tabletop::test_support)
target_sources(life_cycle_test PRIVATE ../tables/cluster.cc)
