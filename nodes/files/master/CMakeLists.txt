tabletop_library(files_master tabletop::files_client)
