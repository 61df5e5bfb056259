tabletop_test(regressions tabletop::runner tabletop::test_support)
