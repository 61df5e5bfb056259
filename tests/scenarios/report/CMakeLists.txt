tabletop_test(report tabletop::report)
