#include "nodes/host/deployment/cluster_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/console/text.h"
#include "engine/document/keys.h"
#include "nodes/files/client/types.h"
#include "nodes/host/deployment/cluster_file.h"

namespace tabletop::deployment {
namespace {

// Takes the machines in order, and finds the first that clashes with an earlier one.
class Floor {
 public:
  absl::Status Place(const Machine& machine, const document::Node& table) {
    const Location location = machine.location();
    if (const auto [other, fresh] = machines_.emplace(location.machine, &machine); !fresh) {
      return table.Nearest("name").Error(
          fmt::format("an earlier machine is named {:?}; give each a name of its own", other->second->name));
    }
    if (const Machine& mate = *racks_.emplace(location.rack, &machine).first->second; mate.pdu != machine.pdu) {
      return table.Nearest("pdu").Error(
          fmt::format("rack {:?} is on PDU {:?} here, and on {:?} for machine {:?}; a rack has one PDU, so correct it "
                      "or name the racks apart",
                      machine.rack, machine.pdu, mate.pdu, mate.name));
    }
    for (int64_t port = machine.port; port < machine.port + kPortsPerMachine; ++port) {
      RETURN_IF_ERROR(Claim(machine, port, table, "port"));
    }
    if (!machine.jobs.contains(Job::kGateway)) return absl::OkStatus();
    return Claim(machine, machine.gateway_port, table, "gateway_port");
  }

 private:
  absl::Status Claim(const Machine& machine, int64_t port, const document::Node& table, std::string_view key) {
    const std::string address = machine.address == "localhost" ? "127.0.0.1" : machine.address;
    const auto [holder, fresh] = ports_.try_emplace({address, port}, &machine);
    if (fresh) return absl::OkStatus();
    return table.Nearest(key).Error(fmt::format(
        "machine {:?} already uses {}:{}; give {:?} another address or {} (a machine takes {} ports from `port` on)",
        holder->second->name, machine.address, port, machine.name, key, kPortsPerMachine));
  }

  std::map<uint32_t, const Machine*> machines_;
  std::map<uint32_t, const Machine*> racks_;
  std::map<std::pair<std::string, int64_t>, const Machine*> ports_;
};

absl::Status CheckMachines(const Cluster& cluster, const document::Node& list) {
  Floor floor;
  for (size_t index = 0; index < cluster.machines.size(); ++index) {
    const Machine& machine = cluster.machines[index];
    const Machine& first = cluster.machines.front();
    if (machine.on_loopback() != first.on_loopback()) {
      return list.children[index].Nearest("address").Error(
          fmt::format("machines {:?} at {} and {:?} at {} could not reach each other; put all on loopback, or none",
                      first.name, first.address, machine.name, machine.address));
    }
    RETURN_IF_ERROR(floor.Place(machine, list.children[index]));
  }
  for (const auto& [job, least] :
       {std::pair(Job::kChunkserver, int64_t{files::kCopies}), {Job::kMaster, 1}, {Job::kTabletServer, 1}}) {
    const int64_t count =
        std::ranges::count_if(cluster.machines, [&](const Machine& machine) { return machine.jobs.contains(job); });
    if (count >= least) continue;
    return list.Error(fmt::format("the cluster has {}, and needs at least {}; add a [[machine]] that runs one",
                                  Counted(count, NameOf(job)), least));
  }
  return absl::OkStatus();
}

absl::Status CheckSeats(const Cluster& cluster, Job job, const document::Node& root) {
  const std::vector<std::string>& seats = cluster.SeatsOf(job);
  const document::Node& node = root.Nearest(SeatsKey(job));
  if (cluster.id && seats.empty()) {
    return root.Nearest("id").Error(
        fmt::format("{} is missing; put back the line that `tabletopd init` wrote, or for a new cluster remove the id",
                    SeatsKey(job)));
  }
  for (const std::string& name : seats) {
    RETURN_IF_ERROR(document::About(node, cluster.Find(name).status()));
    if (std::ranges::count(seats, name) > 1) {
      return node.Error(fmt::format("{} names {:?} twice; give each seat a machine of its own", node.key, name));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCluster(const Cluster& cluster, const document::Node& root) {
  RETURN_IF_ERROR(CheckMachines(cluster, root.Nearest("machine")));
  for (const Job job : kSeatedJobs) RETURN_IF_ERROR(CheckSeats(cluster, job, root));
  if (cluster.data.empty()) return root.Nearest("data").Error(R"(data is empty; name a directory, like "data")");
  if (cluster.tls || cluster.on_loopback()) return absl::OkStatus();
  return root.Nearest("tls").Error("TLS cannot be turned off beyond loopback; remove this line");
}

}  // namespace tabletop::deployment
