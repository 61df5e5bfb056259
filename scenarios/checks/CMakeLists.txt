tabletop_library(checks tabletop::history tabletop::sim tabletop::roles)
