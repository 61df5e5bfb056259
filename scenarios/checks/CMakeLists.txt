tabletop_library(checks tabletop::workloads)
