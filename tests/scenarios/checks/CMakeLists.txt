tabletop_test(checks tabletop::checks tabletop::test_support)
