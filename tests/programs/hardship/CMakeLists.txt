if(NOT TABLETOP_SERVERS)
  return()
endif()
tabletop_program_test(hardship)
set_tests_properties(hardship PROPERTIES TIMEOUT 1800) # The full forms take a quarter of an hour.
