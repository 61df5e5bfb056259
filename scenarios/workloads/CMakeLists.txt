tabletop_library(workloads tabletop::history tabletop::sim tabletop::roles)
