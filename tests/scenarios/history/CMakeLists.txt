tabletop_test(history tabletop::history)
