find_library(TABLETOP_LIBEDIT edit REQUIRED)
tabletop_library(shell tabletop::console tabletop::runner ${TABLETOP_LIBEDIT})
