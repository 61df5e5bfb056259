tabletop_library(switchboard tabletop::runtime)
