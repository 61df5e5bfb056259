tabletop_library(runner tabletop::spec tabletop::checks tabletop::switchboard)
