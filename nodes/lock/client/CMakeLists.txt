tabletop_library(lock_client tabletop::paxos)
