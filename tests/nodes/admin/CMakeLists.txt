tabletop_test(admin tabletop::backup tabletop::runner tabletop::test_support)
target_sources(admin_test PRIVATE ../tables/cluster.cc)
