tabletop_library(lock_server tabletop::lock_client)
