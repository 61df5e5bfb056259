tabletop_test(faults tabletop::faults tabletop::test_support)
