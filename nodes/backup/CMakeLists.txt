tabletop_library(backup tabletop::master)
