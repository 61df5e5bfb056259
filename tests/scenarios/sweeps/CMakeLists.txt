# Fixed ranges of seeds, through the program itself. The sanitizers, being far slower, get the start of each.
function(sweep_test name seeds sanitized_seeds)
  if(TABLETOP_SANITIZE)
    set(seeds ${sanitized_seeds})
  endif()
  add_test(NAME sweep_${name} COMMAND tabletop sweep ${name} --seeds 1..${seeds} --jobs 1 --stall-limit 5m)
endfunction()

sweep_test(random 300 12)
foreach(scenario pdu-loss rack-failure flaky-disks blackout zombie-server)
  sweep_test(${scenario} 10 1)
endforeach()

if(NOT TABLETOP_SANITIZE)
  add_test(NAME hunt COMMAND tabletop hunt --jobs 1)
endif()
