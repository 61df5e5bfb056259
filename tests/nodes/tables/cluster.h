#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/client/admin.h"
#include "nodes/roles/role.h"
#include "scenarios/runner/deployment.h"
#include "tests/support/simulation.h"

namespace tabletop::test {

// A client on a machine of its own.
struct User {
  User(sim::Simulator& simulator, std::string machine, rpc::ClusterId cluster, const client::Config& config)
      : process(AddClient(simulator, std::move(machine))), endpoint(process.env(), cluster), client(endpoint, config) {}

  Time Deadline() const { return process.env().Now() + 30s; }
  absl::StatusOr<Row> Read(std::string_view table, std::string row, ReadOptions options = {});
  absl::Status Write(std::string_view table, RowChange change);
  absl::StatusOr<std::vector<Row>> Scan(client::Query query);

  sim::Process& process;
  rpc::Endpoint endpoint;
  client::Client client;
};

// A whole cluster of six machines, and one client of it. Each call runs the simulator until it is answered.
class Cluster {
 public:
  static constexpr std::string_view kTable = "t";
  static constexpr const char* kFamily = "f";

  explicit Cluster(const roles::Settings& settings = {}, const sim::Hardware& hardware = {});

  sim::Simulator& simulator() { return simulator_; }
  rpc::ClusterId id() const { return config_.id; }
  const roles::ClusterConfig& config() const { return config_; }
  User& user() { return users_.front(); }
  // Another client, with nothing cached.
  User& AddUser(std::string principal = "");
  sim::Process& process() { return user().process; }
  client::Client& client() { return user().client; }
  Time Deadline() { return user().Deadline(); }
  std::vector<sim::Process*> ProcessesOf(roles::Role role) const;

  absl::Status Create(std::string_view name = kTable, std::vector<std::string> splits = {});
  absl::Status CreateAs(client::TableSpec spec);
  absl::Status Alter(std::vector<client::Alteration> alterations);
  absl::Status Drop();
  absl::Status Compact();
  absl::StatusOr<ChangeResult> Mutate(RowChange change, std::string_view table = kTable);
  absl::Status Put(std::string row, std::string value);
  // The row's one value, or what went wrong.
  std::string Get(std::string row);
  std::vector<std::string> Keys(KeyRange range = {}, uint64_t row_limit = 0);

 private:
  spec::Scenario scenario_;
  spec::Seats seats_ = scenario_.cluster.Place();
  roles::ClusterConfig config_ = runner::Configure(scenario_, seats_);
  sim::Simulator simulator_{scenario_.seed, scenario_.cluster.topology(), scenario_.cluster.hardware};
  faults::Injector injector_{simulator_};
  std::deque<User> users_;
};

}  // namespace tabletop::test
