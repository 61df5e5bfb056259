tabletop_library(rpc tabletop::runtime)
