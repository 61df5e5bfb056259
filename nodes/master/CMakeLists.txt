tabletop_library(master tabletop::client tabletop::files_client)
