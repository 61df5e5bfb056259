tabletop_library(sim tabletop::runtime)
