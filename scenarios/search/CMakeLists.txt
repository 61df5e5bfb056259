tabletop_library(search tabletop::pool tabletop::runner)
