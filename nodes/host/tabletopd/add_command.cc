#include <fmt/core.h>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/cluster_text.h"
#include "nodes/host/deployment/local_cluster.h"
#include "nodes/host/tabletopd/credentials.h"

namespace tabletop::tabletopd {
namespace {

class AddCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {
        {"NAME", &machine_.name, "The new machine's name"},
        {"--address HOST", &address_, "Where the others reach it; 127.0.0.1 by default"},
        {"--rack NAME", &rack_, "By default, one of its own"},
        {"--pdu NAME", &pdu_, "By default, that of its rack"},
        {"--port N", &port_, "The first of its 16 ports: 7400 by default, or on loopback any that are free"},
        {"--gateway-port N", &gateway_port_, "8086 by default"},
        {"--role ROLE", &roles_, "Run only the roles given: chunkserver, master, tablet-server or gateway"},
        {"--seats", &seats_, "Also run a spare lock replica and file master, to take the votes of any that are lost"}};
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(Cluster cluster, Load());
    RETURN_IF_ERROR(DescribeMachine(cluster));
    ASSIGN_OR_RETURN(deployment::ClusterText text, deployment::ClusterText::Read(cluster.file));
    text.Add(machine_);
    for (const Job job : deployment::kSeatedJobs) {
      cluster.SeatsOf(job).push_back(machine_.name);
      if (seats_) text.SetSeats(cluster, job);
    }
    const absl::StatusOr<Cluster> grown = text.Parse();
    if (!grown.ok()) {
      return absl::InvalidArgumentError(
          fmt::format("the machine is not added, for the file would then be wrong: {}", MessageOf(grown.status())));
    }
    const Machine& added = grown->machines.back();
    if (cluster.tls || HasAuthority(cluster)) {
      ASSIGN_OR_RETURN(const security::Authority authority, OpenAuthority(cluster));
      RETURN_IF_ERROR(authority.Issue({added.name, {added.address}}, cluster.TlsFilesOf(added.name)));
    }

    if (is_local() && !is_stopped()) {
      RETURN_IF_ERROR(Connect([&](Connection& connection) -> Task<absl::Status> {
        CO_RETURN_IF_ERROR(text.Save());
        co_return co_await RestartUp(connection);
      }));
    } else {
      RETURN_IF_ERROR(text.Save());
    }
    console.out << "Added " << added.name << ".\n";
    if (is_local()) return absl::OkStatus();
    console.err << fmt::format(
        "Give it the cluster's file, tokens and certificates/{}, and start `tabletopd node` there. Do not format it.\n",
        added.name);
    return absl::OkStatus();
  }

  absl::Status DescribeMachine(const Cluster& cluster) {
    if (!address_ && !cluster.on_loopback()) return absl::InvalidArgumentError("say where it is, with --address HOST");
    machine_.address = address_.value_or("127.0.0.1");
    machine_.rack = rack_.value_or(machine_.name);
    const auto mate = std::ranges::find(cluster.machines, machine_.rack, &Machine::rack);
    machine_.pdu = pdu_.value_or(mate == cluster.machines.end() ? machine_.rack : mate->pdu);
    if (!port_ && cluster.on_loopback()) {
      ASSIGN_OR_RETURN(machine_.port, deployment::FindFreePorts(deployment::kPortsPerMachine, cluster));
    }
    RETURN_IF_ERROR(ReadOption({"--port", Bounded{&machine_.port, 1, UINT16_MAX}}, port_));
    RETURN_IF_ERROR(ReadOption({"--gateway-port", Bounded{&machine_.gateway_port, 1, UINT16_MAX}}, gateway_port_));

    if (is_local() && !gateway_port_) machine_.jobs.erase(Job::kGateway);
    if (!roles_.empty()) machine_.jobs.clear();
    for (const std::string& role : roles_) {
      ASSIGN_OR_RETURN(const Job job, deployment::ParseJob(role, /*seats_too=*/false));
      machine_.jobs.insert(job);
    }
    return absl::OkStatus();
  }

  Machine machine_;
  std::optional<std::string> address_;
  std::optional<std::string> rack_;
  std::optional<std::string> pdu_;
  std::optional<std::string> port_;
  std::optional<std::string> gateway_port_;
  std::vector<std::string> roles_;
  bool seats_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewAddCommand() { return std::make_unique<AddCommand>(); }

}  // namespace tabletop::tabletopd
