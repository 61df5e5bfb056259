tabletop_library(files_client tabletop::paxos)
