tabletop_test(sim tabletop::test_support)
