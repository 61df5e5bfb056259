find_package(rapidcheck REQUIRED)
tabletop_test(paxos tabletop::paxos tabletop::test_support rapidcheck)
