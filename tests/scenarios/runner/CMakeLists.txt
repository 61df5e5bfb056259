tabletop_test(runner tabletop::runner tabletop::test_support)
