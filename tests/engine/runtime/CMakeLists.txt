tabletop_test(runtime tabletop::rpc)
