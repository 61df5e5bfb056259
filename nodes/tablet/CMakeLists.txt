tabletop_library(tablet tabletop::client tabletop::files_client tabletop::replication tabletop::storage)
