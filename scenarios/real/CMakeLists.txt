if(NOT TABLETOP_SERVERS)
  return()
endif()
tabletop_library(real tabletop::deployment tabletop::runner)
