tabletop_library(lock_client tabletop::rpc)
