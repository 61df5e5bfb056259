#include "scenarios/runner/deployment.h"

#include <fmt/core.h>

#include "nodes/roles/role.h"

namespace tabletop::runner {
namespace {

std::vector<std::string> NamesOfSeats(const std::vector<sim::MachineIndex>& machines, roles::Role role) {
  std::vector<std::string> names;
  names.reserve(machines.size());
  for (const sim::MachineIndex machine : machines) names.push_back(sim::NameOf(machine, roles::NameOf(role)));
  return names;
}

// The spares take the last seats.
std::vector<sim::MachineIndex> Together(std::vector<sim::MachineIndex> voters,
                                        const std::vector<sim::MachineIndex>& spares) {
  voters.insert(voters.end(), spares.begin(), spares.end());
  return voters;
}

// The Program of one process, which outlives all its runs.
struct NodeProgram {
  const roles::ClusterConfig& cluster;
  const faults::Injector& injector;
  roles::NodeConfig node;
  bool formatted = false;

  Task<> operator()(Env& env) {
    if (!formatted) {
      const absl::Status status = co_await roles::Format(env, cluster, node);
      if (!status.ok()) co_await env.Exit(fmt::format("cannot format its disk: {}", MessageOf(status)));
      formatted = true;
    }
    roles::ClusterConfig told = cluster;
    if (injector.misconfigured(node.location.machine)) told.id = cluster.id.Next();
    if (injector.mistuned(node.location.machine)) {
      Random mistake(cluster.id.value, sim::NameOf(node.location.machine, "settings"));
      told.settings.Randomize(mistake);
      // This one tunes nothing. It is the promise itself, which a server rightly keeps as it was told it.
      told.settings.files.trash_period = cluster.settings.files.trash_period;
    }
    co_await roles::Run(env, std::move(told), node);
  }
};

}  // namespace

roles::ClusterConfig Configure(const spec::Scenario& scenario, const spec::Seats& seats) {
  return {.id = {static_cast<uint64_t>(Random(scenario.seed, "cluster-id").Between(1, UINT32_MAX))},
          .lock_cell = NamesOfSeats(Together(seats.lock, seats.lock_spares), roles::Role::kLock),
          .file_masters = NamesOfSeats(Together(seats.file_master, seats.file_master_spares), roles::Role::kFileMaster),
          .settings = scenario.settings,
          .lock_spares = static_cast<uint32_t>(seats.lock_spares.size()),
          .file_master_spares = static_cast<uint32_t>(seats.file_master_spares.size())};
}

void Deploy(sim::Simulator& simulator, const spec::Seats& seats, const roles::ClusterConfig& config,
            const faults::Injector& injector) {
  const auto add = [&](sim::MachineIndex machine, roles::Role role, uint32_t seat) {
    const roles::NodeConfig node{role, simulator.topology().LocationOf(machine), seat};
    simulator.AddProcess(machine, std::string(roles::NameOf(role)), NodeProgram{config, injector, node});
  };
  const auto fill = [&](const std::vector<sim::MachineIndex>& machines, roles::Role role) {
    for (uint32_t seat = 0; seat < machines.size(); ++seat) add(machines[seat], role, seat);
  };

  for (sim::MachineIndex machine = 0; machine < simulator.topology().machines(); ++machine) {
    if (!seats.file_master.empty()) add(machine, roles::Role::kChunkserver, 0);
    if (seats.serves_tablets[machine]) add(machine, roles::Role::kTabletServer, 0);
  }
  fill(Together(seats.lock, seats.lock_spares), roles::Role::kLock);
  fill(Together(seats.file_master, seats.file_master_spares), roles::Role::kFileMaster);
  fill(seats.master, roles::Role::kMaster);
}

}  // namespace tabletop::runner
