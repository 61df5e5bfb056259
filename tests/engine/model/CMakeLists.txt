tabletop_test(model tabletop::model)
