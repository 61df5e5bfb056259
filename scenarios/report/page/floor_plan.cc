#include "scenarios/report/page/floor_plan.h"

#include "nodes/roles/role.h"

namespace tabletop::page {
namespace {

// A crash is lifted at once, and would otherwise be in force at no time.
constexpr Duration kShortestFault = 1ms;

}  // namespace

Fault FaultOf(const faults::FaultStruck& struck) {
  Fault fault{struck.strike, struck.kind, struck.target};
  std::vector<uint32_t> machines = struck.machines;
  std::ranges::sort(machines);
  for (const uint32_t machine : machines) {
    if (fault.machines.empty() || machine != fault.machines.back() + 1)
      fault.machines.resize(fault.machines.size() + 2, machine);
    fault.machines.back() = machine;
  }
  return fault;
}

void AddWords(Fault& fault, const runner::Result& result) {
  if (fault.number >= result.strikes.size()) return;
  fault.victims = result.strikes[fault.number].victims;
  fault.held = result.strikes[fault.number].held;
}

void FloorPlan::OnEvent(Time now, const sim::Process& process, const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    faults_.Open(now, struck->strike, FaultOf(*struck));
  } else if (const auto* lifted = event.As<faults::FaultLifted>()) {
    faults_.Close(std::max(now, faults_.Find(lifted->strike)->from + kShortestFault), lifted->strike);
  }
  roles_->Observe(process, event);
  NoteLeaders(now);
}

void FloorPlan::OnProcessStart(Time now, const sim::Process& process) {
  if (!roles_) roles_.emplace(process.simulator());
  down_.Close(now, {process.machine().index(), process.name()});
}

void FloorPlan::OnProcessEnd(Time now, const sim::Process& process, std::string_view /*reason*/) {
  const sim::Machine& machine = process.machine();
  if (machine.kind() != sim::Machine::Kind::kCluster) return;
  down_.Open(now, {machine.index(), process.name()}, {machine.index(), process.name()});
  roles_->ObserveEnd(process);
  NoteLeaders(now);
}

void FloorPlan::OnPower(Time now, const sim::Machine& machine, bool on) {
  if (machine.kind() != sim::Machine::Kind::kCluster) return;
  on ? down_.Close(now, {machine.index(), ""}) : down_.Open(now, {machine.index(), ""}, {machine.index()});
}

void FloorPlan::NoteLeaders(Time now) {
  for (const faults::Role role : {faults::Role::kLockLeader, faults::Role::kFileLeader, faults::Role::kMaster}) {
    const sim::Process* holder = roles_->HolderOf(role);
    if (std::exchange(holders_[role], holder) == holder) continue;
    holder == nullptr ? leaders_.Close(now, role)
                      : leaders_.Open(now, role, {holder->name(), holder->machine().index()});
  }
}

Floor FloorPlan::Conclude(const spec::Cluster& cluster, const runner::Result& result) {
  const Time end(result.simulated);
  const spec::Seats seats = cluster.Place();
  const auto name = [](roles::Role role) { return std::string(roles::NameOf(role)); };
  Floor floor{.seats = {{name(roles::Role::kLock), seats.lock},
                        {name(roles::Role::kFileMaster), seats.file_master},
                        {name(roles::Role::kMaster), seats.master}},
              .faults = faults_.Finish(end),
              .down = down_.Finish(end),
              .leaders = leaders_.Finish(end)};
  for (Span<Fault>& fault : floor.faults.spans) AddWords(fault.state, result);

  const sim::Topology topology = cluster.topology();
  floor.racks.resize(topology.pdus());
  for (sim::MachineIndex machine = 0; machine < topology.machines(); ++machine) {
    const Location& place = topology.LocationOf(machine);
    if (machine == 0 || place.rack != topology.LocationOf(machine - 1).rack) floor.racks[place.pdu].push_back(0);
    ++floor.racks[place.pdu].back();
  }
  return floor;
}

}  // namespace tabletop::page
