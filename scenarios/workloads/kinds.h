// The kinds of workload that ship, each in a file of its own.
#pragma once

#include <memory>

#include "scenarios/workloads/workload.h"

namespace tabletop::workloads {

std::unique_ptr<Workload> NewRegister();
std::unique_ptr<Workload> NewCompareAndSet();
std::unique_ptr<Workload> NewCounter();
std::unique_ptr<Workload> NewAppend();
std::unique_ptr<Workload> NewMultiColumn();
std::unique_ptr<Workload> NewScan();
std::unique_ptr<Workload> NewWebtable();
// From 'a' to 'f'.
std::unique_ptr<Workload> NewYcsb(char letter);

}  // namespace tabletop::workloads
