tabletop_library(faults tabletop::sim)
