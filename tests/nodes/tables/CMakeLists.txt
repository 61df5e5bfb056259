tabletop_test(tables tabletop::runner tabletop::test_support)
