tabletop_library(tablet tabletop::client tabletop::files_client tabletop::storage)
