tabletop_library(host_seam tabletop::runtime)
