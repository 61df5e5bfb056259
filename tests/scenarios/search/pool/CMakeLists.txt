tabletop_test(pool tabletop::pool)
