tabletop_library(deployment tabletop::console tabletop::document tabletop::host tabletop::roles)
