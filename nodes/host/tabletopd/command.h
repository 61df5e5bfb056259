// A command is a class in a file named NAME_command.cc, with a line at the end of this header and one in cli.cc.
#pragma once

#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "engine/console/command.h"
#include "engine/console/option.h"
#include "nodes/host/deployment/cluster.h"
#include "nodes/host/deployment/tool.h"

namespace tabletop::tabletopd {

using cli::Argument;
using cli::Console;
using cli::ReadOption;
using deployment::Cluster;
using deployment::Connection;
using deployment::Job;
using deployment::Machine;
using deployment::Member;

// An error from Run that trying again cannot cure (see client::IsPermanent) is bad input. Any other is a problem.
class Command : public cli::Command {
 public:
  absl::StatusOr<cli::Exit> Execute(const Console& console) final;

 private:
  virtual absl::Status Run(const Console& console) = 0;
};

// A command on a cluster that exists, which is named by --dir or --config.
class ClusterCommand : public Command {
 public:
  std::vector<Argument> Arguments() final;

 protected:
  // Whether it is a cluster of `tabletopd up`.
  bool is_local() const { return directory_.has_value(); }
  // Whether it is one, and is not running.
  bool is_stopped() const;

  absl::StatusOr<Cluster> Load() const;
  // See RunAsClient. It fails at once if is_stopped().
  absl::Status Connect(const std::function<Task<absl::Status>(Connection&)>& work, const std::string& disk = "",
                       host::DiskAccess access = host::DiskAccess::kRead) const;
  // Has a running `tabletopd up` start afresh from its cluster.toml, and waits until it serves again.
  Task<absl::Status> RestartUp(Connection& connection) const;

 private:
  virtual std::vector<Argument> OwnArguments() = 0;

  std::optional<std::string> directory_;
  std::optional<std::string> file_;
};

// From a command to `tabletopd up`.
struct RestartRequest {
  static constexpr std::string_view kName = "supervisor.Restart";
  using Reply = Empty;
  TT_FIELDS();
};

// Likewise. It is refused from when a restart is asked for until the cluster serves again.
struct ServingRequest {
  static constexpr std::string_view kName = "supervisor.Serving";
  using Reply = Empty;
  TT_FIELDS();
};

// The machine that --machine names, or else ThisMachine.
absl::StatusOr<const Machine*> ChooseMachine(const Cluster& cluster, const std::optional<std::string>& name);
// The same; but left unnamed, all the machines of a cluster that is on loopback.
absl::StatusOr<std::vector<const Machine*>> MachinesHere(const Cluster& cluster,
                                                         const std::optional<std::string>& name);

// As Admin::DescribeTable; but given the short name of one that was made through a gateway, it suggests the whole.
Task<absl::StatusOr<client::TableInfo>> DescribeTable(Connection& connection, std::string name, Time deadline);
// For a client that may administer `table`. Whoever can call the servers directly may speak for any principal.
client::Config AsAdministratorOf(const client::TableInfo& table, const Connection& connection);

// INVALID_ARGUMENT unless `action` is one of `known`.
absl::Status CheckAction(const std::string& action, const std::vector<std::string_view>& known);

std::unique_ptr<cli::Command> NewUpCommand();
std::unique_ptr<cli::Command> NewInitCommand();
std::unique_ptr<cli::Command> NewFormatCommand();
std::unique_ptr<cli::Command> NewNodeCommand();
std::unique_ptr<cli::Command> NewStatusCommand();
std::unique_ptr<cli::Command> NewDrainCommand();
std::unique_ptr<cli::Command> NewAddCommand();
std::unique_ptr<cli::Command> NewRemoveCommand();
std::unique_ptr<cli::Command> NewFsckCommand();
std::unique_ptr<cli::Command> NewFilesCommand();
std::unique_ptr<cli::Command> NewCellCommand();
std::unique_ptr<cli::Command> NewScriptCommand();
std::unique_ptr<cli::Command> NewCertificateCommand();
std::unique_ptr<cli::Command> NewTokenCommand();
std::unique_ptr<cli::Command> NewAccessCommand();
std::unique_ptr<cli::Command> NewSnapshotCommand();
std::unique_ptr<cli::Command> NewBackupCommand();
std::unique_ptr<cli::Command> NewRestoreCommand();
std::unique_ptr<cli::Command> NewReplicationCommand();
std::unique_ptr<cli::Command> NewRecoverCommand();

}  // namespace tabletop::tabletopd
