tabletop_test(real tabletop::host tabletop::rpc tabletop::test_support)
