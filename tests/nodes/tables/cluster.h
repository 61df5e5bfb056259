#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/client/client.h"
#include "nodes/roles/role.h"
#include "scenarios/runner/deployment.h"
#include "tests/support/simulation.h"

namespace tabletop::test {

// A whole cluster of six machines, and one client of it. Each call runs the simulator until it is answered.
class Cluster {
 public:
  static constexpr std::string_view kTable = "t";
  static constexpr const char* kFamily = "f";

  explicit Cluster(const roles::Settings& settings = {});

  sim::Simulator& simulator() { return simulator_; }
  sim::Process& process() { return process_; }
  client::Client& client() { return client_; }
  Time Deadline() { return process_.env().Now() + 30s; }
  std::vector<sim::Process*> ProcessesOf(roles::Role role) const;

  absl::Status Create(std::string_view name = kTable, std::vector<std::string> splits = {});
  absl::StatusOr<ChangeResult> Mutate(RowChange change, std::string_view table = kTable);
  absl::Status Put(std::string row, std::string value);
  // The row's one value, or what went wrong.
  std::string Get(std::string row);
  std::vector<std::string> Keys(KeyRange range = {}, uint64_t row_limit = 0);

 private:
  spec::Scenario scenario_;
  spec::Seats seats_ = scenario_.cluster.Place();
  roles::ClusterConfig config_ = runner::Configure(scenario_, seats_);
  sim::Simulator simulator_{scenario_.seed, scenario_.cluster.topology()};
  faults::Injector injector_{simulator_};
  sim::Process& process_ = AddClient(simulator_);
  rpc::Endpoint endpoint_{process_.env(), config_.id};
  client::Client client_{endpoint_, config_.ForClient()};
};

}  // namespace tabletop::test
