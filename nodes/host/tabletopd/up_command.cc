#include <fmt/core.h>

#include "engine/console/text.h"
#include "engine/rpc/service.h"
#include "nodes/host/deployment/local_cluster.h"
#include "nodes/host/deployment/shutdown.h"
#include "nodes/host/tabletopd/gateway_process.h"
#include "nodes/host/tabletopd/supervision.h"

namespace tabletop::tabletopd {
namespace {

// The fewest processes that keep taking writes with any one of them dead.
Cluster SmallestPlan() {
  Cluster plan = deployment::LoopbackPlan(files::kCopies + 1);
  plan.machines[0].jobs = plan.machines[1].jobs = {Job::kChunkserver, Job::kTabletServer};
  plan.machines[2].jobs = plan.machines[3].jobs = {Job::kChunkserver, Job::kMaster};
  // After a restart the last run's logs count as short of replicas, and hold up a drain, until they are collected.
  plan.settings.master.collection_period = 2s;
  return plan;
}

// The gateway runs in this process, so its port stays open whichever child dies.
class UpCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"--dir DIR", &directory_, "Where the cluster is kept; a new or empty directory is formatted"},
            {"--port N", &port_text_, "The gateway's port on 127.0.0.1: 8086 by default, or 0 for any free one"},
            {"--set KEY=VALUE", &overrides_, "For this run, like settings.memtable_size=64MiB or log_level=debug"}};
  }

 private:
  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(ReadOption({"--port", Bounded{&port_, 0, UINT16_MAX}}, port_text_));
    absl::Status status = RunCluster(console);
    while (status.ok() && std::exchange(restart_, false)) status = RunCluster(console);
    return absl::IsCancelled(status) ? absl::OkStatus() : status;
  }

  absl::Status RunCluster(const Console& console) {
    Supervision supervision(console);
    // The port is looked at first, so that nothing is formatted in vain; but a second `up` is told of the first.
    if (!deployment::DirectoryLock::IsTaken(directory_)) RETURN_IF_ERROR(CheckPort());
    ASSIGN_OR_RETURN(const auto local, deployment::LocalCluster::Open(directory_, SmallestPlan(), overrides_));
    const Cluster& cluster = local.cluster();
    RETURN_IF_ERROR(deployment::PrepareDirectories(cluster, {cluster.machines.front().name}));
    const auto attend = [&](host::Process& process, Connection& connection) {
      return Attend(process, connection, console);
    };
    RETURN_IF_ERROR(
        supervision.Run(cluster, cluster.machines.front(), {cluster.Members(), attend, deployment::StopCluster, 8s}));
    restart_ &= !supervision.hurried();
    return absl::OkStatus();
  }

  absl::Status CheckPort() const {
    absl::Status status = deployment::CheckPortIsFree(fmt::format("127.0.0.1:{}", port_));
    if (status.ok()) return status;
    return absl::FailedPreconditionError(
        fmt::format("{}; choose another with --port N, or any free one with --port 0", MessageOf(status)));
  }

  // CANCELLED if it is stopped before it serves: there is then nothing to hand over.
  Task<absl::Status> Attend(host::Process& process, Connection& connection, const Console& console) {
    Flag serving(connection.env);
    rpc::Service service(connection.endpoint);
    service.Serve<RestartRequest>([&](RestartRequest) -> absl::StatusOr<Empty> {
      restart_ |= !connection.env.stop_requested().raised();
      connection.env.stop_requested().Raise();
      return Empty{};
    });
    service.Serve<ServingRequest>([&](ServingRequest) -> absl::StatusOr<Empty> {
      if (restart_ || !serving.raised()) return absl::UnavailableError("it does not serve yet");
      return Empty{};
    });
    Scope scope(connection.env);
    scope.Spawn(ExplainDelay(connection.env, serving, console));

    const Machine door{.name = connection.cluster.machines.front().name, .address = "127.0.0.1", .gateway_port = port_};
    CO_RETURN_IF_ERROR(
        co_await ServeGateway(process, connection.endpoint, connection.cluster, door, [&](uint16_t port) {
          port_ = port;
          serving.Raise();
          console.out << fmt::format("export BIGTABLE_EMULATOR_HOST=127.0.0.1:{}\n", port) << std::flush;
          console.err << Printable(fmt::format("Serving from {}. Ctrl-C stops it.\n", directory_));
        }));
    co_return serving.raised() || restart_ ? absl::OkStatus() : absl::CancelledError("stopped before it served");
  }

  Task<> ExplainDelay(Env& env, Flag& serving, const Console& console) const {
    if (co_await serving.Raised(env.Now() + 10s)) co_return;
    console.err << Printable(fmt::format("Not serving yet; `tabletopd status --dir {}` says why.\n", directory_));
  }

  std::string directory_;
  std::optional<std::string> port_text_;
  std::vector<std::string> overrides_;
  int64_t port_ = 8086;
  bool restart_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewUpCommand() { return std::make_unique<UpCommand>(); }

}  // namespace tabletop::tabletopd
