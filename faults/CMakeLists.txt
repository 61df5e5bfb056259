tabletop_library(faults tabletop::sim tabletop::client tabletop::files_chunkserver tabletop::lock_server)
