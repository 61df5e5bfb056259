#include "faults/aim.h"

#include <algorithm>
#include <cmath>

#include "sim/long_link.h"

namespace tabletop::faults {
namespace {

using Machines = std::vector<sim::MachineIndex>;

Machines MachinesOfKind(const sim::Simulator& simulator, sim::Machine::Kind kind) {
  Machines machines;
  for (const auto& machine : simulator.machines()) {
    if (machine->kind() == kind && machine->name() != sim::LongLink::kMachine) machines.push_back(machine->index());
  }
  return machines;
}

Machines SomeMachines(const sim::Simulator& simulator, size_t count, Random& random) {
  Machines machines = MachinesOfKind(simulator, sim::Machine::Kind::kCluster);
  random.Shuffle(machines);
  machines.resize(std::clamp<size_t>(count, 1, machines.size()));
  return machines;
}

Machines MachinesOfTerm(Target::Term& term, const sim::Simulator& simulator, const RoleTracker& roles,
                        sim::MachineIndex trigger, Random& random) {
  const sim::Topology& topology = simulator.topology();
  const auto which = [&](uint32_t count) {
    return term.number ? *term.number : term.number.emplace(random.Below(count));
  };
  switch (term.form) {
    case Target::Form::kPdu:
      return topology.MachinesOnPdu(which(topology.pdus()));
    case Target::Form::kRack:
      return topology.MachinesInRack(which(topology.racks()));
    case Target::Form::kMachine:
      return {which(topology.machines())};
    case Target::Form::kCount:
      return SomeMachines(simulator, *term.number, random);
    case Target::Form::kPercent:
      return SomeMachines(simulator, static_cast<size_t>(std::ceil(term.percent * topology.machines() / 100)), random);
    case Target::Form::kClients:
      return MachinesOfKind(simulator, sim::Machine::Kind::kOutside);
    case Target::Form::kAll:
      return MachinesOfKind(simulator, sim::Machine::Kind::kCluster);
    case Target::Form::kRole:
      return {roles.HolderOf(term.role)->machine().index()};
    case Target::Form::kTrigger:
      return {trigger};
    case Target::Form::kLink:
      for (const auto& machine : simulator.machines()) {
        if (machine->name() == sim::LongLink::kMachine) return {machine->index()};
      }
  }
  return {};
}

}  // namespace

bool CanAim(const Target& target, const RoleTracker& roles) {
  return std::ranges::all_of(target.terms, [&](const Target::Term& term) {
    return term.form != Target::Form::kRole || roles.HolderOf(term.role) != nullptr;
  });
}

Aim TakeAim(Target target, const sim::Simulator& simulator, const RoleTracker& roles, sim::MachineIndex trigger,
            Random& random) {
  Machines machines;
  for (Target::Term& term : target.terms) {
    std::ranges::copy(MachinesOfTerm(term, simulator, roles, trigger, random), std::back_inserter(machines));
  }
  std::ranges::sort(machines);
  machines.erase(std::unique(machines.begin(), machines.end()), machines.end());
  return {std::move(target), std::move(machines)};
}

}  // namespace tabletop::faults
