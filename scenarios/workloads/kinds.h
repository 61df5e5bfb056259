// The kinds of workload that ship.
#pragma once

#include <memory>

#include "scenarios/workloads/workload.h"

namespace tabletop::workloads {

std::unique_ptr<Workload> NewRegister();
std::unique_ptr<Workload> NewCompareAndSet();
std::unique_ptr<Workload> NewCounter();
std::unique_ptr<Workload> NewAppend();
std::unique_ptr<Workload> NewMultiColumn();
std::unique_ptr<Workload> NewWideRow();
std::unique_ptr<Workload> NewBatch();
std::unique_ptr<Workload> NewAggregate();
std::unique_ptr<Workload> NewExpiry();
std::unique_ptr<Workload> NewScan();
std::unique_ptr<Workload> NewQuery();
std::unique_ptr<Workload> NewScript();
std::unique_ptr<Workload> NewQueue();
std::unique_ptr<Workload> NewAdministration();
std::unique_ptr<Workload> NewWebtable();
std::unique_ptr<Workload> NewReplicated();
// From 'a' to 'f'.
std::unique_ptr<Workload> NewYcsb(char letter);

// On the lock cell.
std::unique_ptr<Workload> NewCellRegister();
std::unique_ptr<Workload> NewCellLocks();
std::unique_ptr<Workload> NewCellEvents();

// On the file service.
std::unique_ptr<Workload> NewRecordAppend();
std::unique_ptr<Workload> NewNamespace();

}  // namespace tabletop::workloads
