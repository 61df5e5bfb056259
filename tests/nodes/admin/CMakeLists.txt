tabletop_test(admin tabletop::runner tabletop::test_support)
target_sources(admin_test PRIVATE ../tables/cluster.cc)
