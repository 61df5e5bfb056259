#include "faults/blow.h"

#include <algorithm>

namespace tabletop::faults {

Blow::Blow(Stage& stage, const Fault& fault, Victims victims, Victims peers, Random random)
    : stage_(stage),
      fault_(fault),
      victims_(std::move(victims)),
      peers_(std::move(peers)),
      random_(random),
      tasks_(stage.simulator.director().env()) {}

bool Blow::Hits(const sim::Process& process) const {
  return std::ranges::binary_search(victims_, process.machine().index());
}

std::vector<sim::Machine*> Blow::Machines() const {
  std::vector<sim::Machine*> machines;
  machines.reserve(victims_.size());
  for (const sim::MachineIndex index : victims_) machines.push_back(&stage_.simulator.machine(index));
  return machines;
}

std::vector<sim::Process*> Blow::Processes() const {
  std::vector<sim::Process*> processes;
  for (const sim::Machine* machine : Machines()) {
    for (const auto& process : machine->processes()) {
      // By prefix, so that "client" picks "client-7".
      if (process->name().starts_with(fault_.process)) processes.push_back(process.get());
    }
  }
  return processes;
}

void Blow::FilterMessages(std::function<void(sim::Transit&)> filter) {
  auto& filters = stage_.simulator.network().filters();
  OnLift([&filters, id = filters.Add(std::move(filter))] { filters.Remove(id); });
}

void Blow::FilterDiskCalls(const std::function<void(sim::DiskCall&)>& filter) {
  for (sim::Machine* machine : Machines()) {
    auto& filters = machine->drive().filters();
    OnLift([&filters, id = filters.Add(filter)] { filters.Remove(id); });
  }
}

void Blow::Toggle(const std::function<void(sim::Machine&)>& change, const std::function<void(sim::Machine&)>& undo) {
  for (sim::Machine* machine : Machines()) {
    change(*machine);
    OnLift([undo, machine] { undo(*machine); });
  }
}

void Blow::Lift() {
  tasks_.Cancel();
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
}

}  // namespace tabletop::faults
