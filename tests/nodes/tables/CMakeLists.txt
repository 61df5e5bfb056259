tabletop_test(tables tabletop::master tabletop::tablet)
