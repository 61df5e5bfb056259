tabletop_test(spec tabletop::spec tabletop::test_support)
