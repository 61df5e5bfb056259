tabletop_library(steps tabletop::console tabletop::faults tabletop::workloads)
