tabletop_library(test_support tabletop::sim GTest::gmock)
