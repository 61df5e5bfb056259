#include "sim/simulator.h"

#include <ranges>

namespace tabletop::sim {

Simulator::Simulator(uint64_t seed, Topology topology, const Hardware& hardware, WallTime wall_start)
    : seed_(seed), topology_(std::move(topology)), hardware_(hardware), wall_start_(wall_start) {
  for (MachineIndex index = 0; index < topology_.machines(); ++index) {
    AddMachine(Machine::Kind::kCluster, NameOf(index), topology_.LocationOf(index));
  }
  director_ = &AddProcess(AddMachine(Machine::Kind::kDirector, "director", {}).index(), "director", nullptr);
}

Simulator::~Simulator() {
  // The director's coroutines go first, as they may hold on to other processes. Clients go before servers likewise.
  recorder_.Detach();
  director_->Kill();
  for (const auto& machine : std::views::reverse(machines_)) {
    for (const auto& process : machine->processes()) process->Kill();
  }
}

Machine& Simulator::AddMachine(Machine::Kind kind, std::string name, Location location) {
  if (kind != Machine::Kind::kCluster)
    location = {topology_.pdus(), topology_.racks(), static_cast<MachineIndex>(machines_.size())};
  Machine& added = *machines_.emplace_back(std::make_unique<Machine>(*this, kind, std::move(name), location));
  const bool name_is_new = machines_by_name_.emplace(added.name(), &added).second;
  TT_CHECK(name_is_new);
  return added;
}

MachineIndex Simulator::AddOutsideMachine(std::string name) {
  return AddMachine(Machine::Kind::kOutside, std::move(name), {}).index();
}

// Hosts and ports count from 1, as the address zero names nothing.
Process& Simulator::AddProcess(MachineIndex index, std::string name, Program program, Restart restart) {
  Machine& host = machine(index);
  TT_CHECK(host.FindProcess(name) == nullptr && host.processes_.size() < UINT16_MAX);
  const Address address = MakeAddress(index + 1, host.processes_.size() + 1);
  Process& added = *host.processes_.emplace_back(
      std::make_unique<Process>(*this, host, std::move(name), address, std::move(program), restart));
  if (host.powered()) added.Start();
  return added;
}

Process* Simulator::FindProcess(Address address) const {
  const size_t host = size_t{HostOf(address)} - 1;
  const size_t port = size_t{PortOf(address)} - 1;
  if (host >= machines_.size() || port >= machines_[host]->processes().size()) return nullptr;
  return machines_[host]->processes()[port].get();
}

Process* Simulator::FindProcess(std::string_view full_name) const {
  const size_t colon = full_name.rfind(':');
  const auto host = machines_by_name_.find(full_name.substr(0, colon));
  if (colon == std::string_view::npos || host == machines_by_name_.end()) return nullptr;
  return host->second->FindProcess(full_name.substr(colon + 1));
}

void Simulator::RunUntil(Time end) {
  CatchUp();
  while (Step(end)) continue;
}

bool Simulator::RunUntil(const std::function<bool()>& done, Time limit) {
  CatchUp();
  while (!done()) {
    if (!Step(limit)) return done();
  }
  return true;
}

// Between runs, the caller may have woken a coroutine or set a timer in any process.
void Simulator::CatchUp() {
  // A program may add machines and processes, which would invalidate an iterator.
  for (size_t index = 0; index < machines_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    const Machine& host = *machines_[index];
    for (size_t port = 0; port < host.processes_.size(); ++port) {  // NOLINT(modernize-loop-convert)
      host.processes_[port]->TakeTurn();
    }
  }
  director_->TakeTurn();
}

bool Simulator::Step(Time limit) {
  if (!scheduler_.Step(limit)) return false;
  recorder_.RecordStep();
  director_->TakeTurn();
  return true;
}

}  // namespace tabletop::sim
