# Fixed ranges of seeds, through the program itself.
add_test(NAME sweep_random COMMAND tabletop sweep --seeds 1..300 --jobs 1)
foreach(scenario pdu-loss rack-failure flaky-disks blackout zombie-server)
  add_test(NAME sweep_${scenario} COMMAND tabletop sweep ${scenario} --seeds 1..10 --jobs 1)
endforeach()
# Each of these states its claim under [expect].
foreach(scenario lock-cell lock-failover lock-disks lock-replica-moves record-append two-chunkservers rack-move
                 full-disks)
  add_test(NAME sweep_${scenario} COMMAND tabletop sweep ${scenario} --seeds 1..3 --jobs 1)
endforeach()
add_test(NAME sweep_two-sites COMMAND tabletop run two-sites)
add_test(NAME sweep_random_sites COMMAND tabletop sweep --set cluster.sites=2 --seeds 1..20 --jobs 1)
add_test(NAME sweep_pdu-repair COMMAND tabletop run pdu-repair)
# At a tenth of its size. tests/nodes/lock has the whole figure.
add_test(NAME sweep_many-sessions
         COMMAND tabletop run many-sessions --set workload.0.idle_sessions=29 --set expect.min_sessions=9000)

add_test(NAME hunt COMMAND tabletop hunt --jobs 1)
