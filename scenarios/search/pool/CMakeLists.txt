tabletop_library(pool tabletop::runtime)
