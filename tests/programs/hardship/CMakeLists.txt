if(NOT TABLETOP_SERVERS)
  return()
endif()
tabletop_program_test(hardship)
