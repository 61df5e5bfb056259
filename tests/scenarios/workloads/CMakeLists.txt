tabletop_test(workloads tabletop::runner tabletop::test_support)
