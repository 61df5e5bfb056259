tabletop_test(real tabletop::host tabletop::lock_server tabletop::test_support)
