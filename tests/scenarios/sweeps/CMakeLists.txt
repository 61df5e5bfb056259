# Fixed ranges of seeds, through the program itself.
add_test(NAME sweep_random COMMAND tabletop sweep --seeds 1..300 --jobs 1)
foreach(scenario pdu-loss rack-failure flaky-disks blackout zombie-server)
  add_test(NAME sweep_${scenario} COMMAND tabletop sweep ${scenario} --seeds 1..10 --jobs 1)
endforeach()

add_test(NAME hunt COMMAND tabletop hunt --jobs 1)
