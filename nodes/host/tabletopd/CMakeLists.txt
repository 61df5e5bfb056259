if(NOT TABLETOP_SERVERS)
  return()
endif()
tabletop_library(daemon tabletop::backup tabletop::deployment tabletop::gateway tabletop::replication)

add_executable(tabletopd main.cc)
target_link_libraries(tabletopd PRIVATE tabletop::daemon tabletop::host_seam)
