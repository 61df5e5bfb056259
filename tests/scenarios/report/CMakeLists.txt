tabletop_test(report tabletop::page tabletop::report)
