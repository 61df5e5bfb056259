if(NOT TABLETOP_SERVERS)
  return()
endif()
tabletop_library(gateway tabletop::client)
