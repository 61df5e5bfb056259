tabletop_library(model tabletop::runtime)
