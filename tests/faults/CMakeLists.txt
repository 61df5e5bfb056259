tabletop_test(faults tabletop::faults tabletop::files_master tabletop::test_support)
