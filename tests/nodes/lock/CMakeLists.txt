tabletop_test(lock tabletop::lock_server tabletop::test_support)
