tabletop_library(paxos tabletop::rpc)
