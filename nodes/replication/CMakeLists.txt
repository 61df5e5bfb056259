tabletop_library(replication tabletop::client tabletop::storage)
