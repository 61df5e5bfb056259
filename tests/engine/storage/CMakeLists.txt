find_package(rapidcheck REQUIRED)
tabletop_test(storage tabletop::storage tabletop::test_support rapidcheck)
