tabletop_library(roles
  tabletop::lock_server tabletop::files_master tabletop::files_chunkserver tabletop::master tabletop::tablet)
