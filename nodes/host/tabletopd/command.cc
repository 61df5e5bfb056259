#include "nodes/host/tabletopd/command.h"

#include <fmt/core.h>

#include "engine/console/text.h"
#include "engine/runtime/setting.h"
#include "nodes/client/admin.h"
#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/local_cluster.h"

namespace tabletop::tabletopd {
namespace {

Task<absl::Status> AskUp(Connection& connection, const Cluster& cluster, auto request, Duration timeout) {
  CO_ASSIGN_OR_RETURN(const Address supervisor,
                      co_await connection.env.Resolve(cluster.AddressOf({cluster.machines.front().name})));
  co_return (co_await connection.endpoint.Call(supervisor, request, timeout)).status();
}

}  // namespace

absl::StatusOr<cli::Exit> Command::Execute(const Console& console) {
  absl::Status status = Run(console);
  if (status.ok()) return cli::Exit::kPassed;
  if (client::IsPermanent(status)) return status;
  console.out.flush();
  console.err << Printable(MessageOf(status)) << '\n';
  return cli::Exit::kFailed;
}

std::vector<Argument> ClusterCommand::Arguments() {
  std::vector<Argument> arguments = OwnArguments();
  arguments.push_back({"--dir DIR", &directory_, "The directory of a cluster that `up` runs"});
  arguments.push_back({"--config FILE", &file_, "The file of a cluster that `init` created"});
  return arguments;
}

bool ClusterCommand::is_stopped() const { return directory_ && !deployment::DirectoryLock::IsTaken(*directory_); }

absl::StatusOr<Cluster> ClusterCommand::Load() const {
  if (directory_.has_value() == file_.has_value()) {
    return absl::InvalidArgumentError("name the cluster with either --dir DIR or --config FILE");
  }
  return directory_ ? deployment::LocalCluster::Describe(*directory_) : deployment::LoadCluster(*file_);
}

absl::Status ClusterCommand::Connect(const std::function<Task<absl::Status>(Connection&)>& work,
                                     const std::string& disk, host::DiskAccess access) const {
  ASSIGN_OR_RETURN(const Cluster cluster, Load());
  if (!is_stopped()) return deployment::RunAsClient(cluster, work, disk, access);
  return absl::UnavailableError(
      fmt::format("the cluster in {0} is not running; start it with `tabletopd up --dir {0}`", *directory_));
}

Task<absl::Status> ClusterCommand::RestartUp(Connection& connection) const {
  if (!(co_await AskUp(connection, connection.cluster, RestartRequest{}, 10s)).ok()) {
    co_return absl::UnavailableError("the change is made, but `up` does not answer; restart it");
  }
  for (const Time deadline = connection.env.Now() + 1min; connection.env.Now() < deadline;) {
    co_await connection.env.Sleep(100ms);
    CO_ASSIGN_OR_RETURN(const Cluster changed, Load());
    if ((co_await AskUp(connection, changed, ServingRequest{}, 300ms)).ok()) co_return absl::OkStatus();
  }
  co_return absl::UnavailableError("the change is made, but `up` does not serve again; `tabletopd status` says why");
}

absl::StatusOr<const Machine*> ChooseMachine(const Cluster& cluster, const std::optional<std::string>& name) {
  return name ? cluster.Find(*name) : deployment::ThisMachine(cluster);
}

absl::StatusOr<std::vector<const Machine*>> MachinesHere(const Cluster& cluster,
                                                         const std::optional<std::string>& name) {
  if (name || !cluster.on_loopback()) {
    ASSIGN_OR_RETURN(const Machine* machine, ChooseMachine(cluster, name));
    return std::vector{machine};
  }
  std::vector<const Machine*> all;
  all.reserve(cluster.machines.size());
  for (const Machine& machine : cluster.machines) all.push_back(&machine);
  return all;
}

Task<absl::StatusOr<client::TableInfo>> DescribeTable(Connection& connection, std::string name, Time deadline) {
  client::Admin admin(connection.client);
  absl::StatusOr<client::TableInfo> table = co_await admin.DescribeTable(name, deadline);
  if (!absl::IsNotFound(table.status())) co_return table;
  CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await admin.ListTables(deadline));
  const auto whole =
      std::ranges::find_if(names, [ending = "." + name](const auto& one) { return one.ends_with(ending); });
  const std::string hint =
      whole == names.end() ? Suggest(name, {names.begin(), names.end()}) : fmt::format("; did you mean {:?}?", *whole);
  co_return absl::NotFoundError(fmt::format("{}{}", MessageOf(table.status()), hint));
}

client::Config AsAdministratorOf(const client::TableInfo& table, const Connection& connection) {
  client::Config config = connection.config.ForClient();
  if (!table.administrators.principals.empty()) config.principal = *table.administrators.principals.begin();
  return config;
}

absl::Status CheckAction(const std::string& action, const std::vector<std::string_view>& known) {
  std::string chosen;
  return ReadOption({"ACTION", Choice{&chosen, known}}, action);
}

}  // namespace tabletop::tabletopd
