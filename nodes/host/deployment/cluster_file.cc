#include "nodes/host/deployment/cluster_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/document/keys.h"
#include "engine/paxos/group.h"
#include "nodes/host/deployment/cluster_rules.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::deployment {
namespace {

using document::Node;

constexpr ByteCount kMaxFileSize = kMiB;
constexpr size_t kMaxMachines = 1000;

std::vector<Setting> KeysOf(Cluster& cluster) {
  return {{"data", Choice{&cluster.data}},
          {"logs", Choice{&cluster.logs}},
          {"log_level", Choice{&cluster.log_level, {"debug", "info", "warning", "error"}}},
          {"tls", &cluster.tls},
          {"public_metrics", &cluster.public_metrics},
          {"port_shift", Bounded{&cluster.port_shift, -UINT16_MAX, UINT16_MAX}}};
}

std::vector<Setting> KeysOf(Machine& machine) {
  return {{"name", Choice{&machine.name}},
          {"address", Choice{&machine.address}},
          {"rack", Choice{&machine.rack}},
          {"pdu", Choice{&machine.pdu}},
          {"port", Bounded{&machine.port, 1, UINT16_MAX + 1 - kPortsPerMachine}},
          {"gateway_port", Bounded{&machine.gateway_port, 1, UINT16_MAX}}};
}

void TrimValues(Node& node) {
  absl::StripAsciiWhitespace(&node.text);
  for (Node& child : node.children) TrimValues(child);
}

bool IsWord(std::string_view text, size_t longest) {
  const auto fits = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return !text.empty() && text.size() <= longest && absl::ascii_isalnum(text.front()) &&
         std::ranges::all_of(text, fits);
}

absl::Status CheckAddress(const Node& node, const std::string& address) {
  const bool numeric = address.find_first_not_of("0123456789.") == std::string::npos;
  in_addr parsed{};
  if (!IsWord(address, 253) || (numeric && inet_pton(AF_INET, address.c_str(), &parsed) != 1)) {
    return node.Error(fmt::format(
        "{:?} is neither a host name nor an IPv4 address; write one alone, and give any port as port = 7400", address));
  }
  if (numeric && parsed.s_addr == INADDR_ANY) {
    return node.Error("no other machine can call 0.0.0.0; give the address at which they reach this one");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::set<Job>> ReadJobs(const Node& node) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, document::ValuesOf(node));
  std::set<Job> jobs;
  for (const std::string& name : names) {
    const absl::StatusOr<Job> job = ParseJob(name, /*seats_too=*/false);
    RETURN_IF_ERROR(document::At(node, job.status()));
    jobs.insert(*job);
  }
  return jobs;
}

absl::StatusOr<Machine> ReadMachine(const Node& table) {
  Machine machine{.address = "127.0.0.1"};
  for (const Node& node : table.children) {
    if (node.key == "roles") {
      ASSIGN_OR_RETURN(machine.jobs, ReadJobs(node));
    } else {
      RETURN_IF_ERROR(document::ReadKey(node, "in [[machine]]", KeysOf(machine), {"roles"}));
    }
  }
  if (table.Find("name") == nullptr) return table.Error(R"(this machine has no name; add a line like name = "m1")");
  if (machine.name == kOperator) return table.Nearest("name").Error("that name is kept for commands; choose another");
  if (table.Find("rack") == nullptr) machine.rack = machine.name;
  if (table.Find("pdu") == nullptr) machine.pdu = machine.rack;
  for (const auto& [key, name] : {std::pair("name", machine.name), {"rack", machine.rack}, {"pdu", machine.pdu}}) {
    if (IsWord(name, 63)) continue;
    return table.Nearest(key).Error(fmt::format(
        "{} {:?} will not do; use 1 to 63 letters, digits, -, _ and ., starting with a letter or digit", key, name));
  }
  absl::AsciiStrToLower(&machine.address);
  RETURN_IF_ERROR(CheckAddress(table.Nearest("address"), machine.address));
  return machine;
}

absl::Status ReadMachines(const Node& list, Cluster& cluster) {
  RETURN_IF_ERROR(document::ExpectTables(list));
  if (list.children.size() > kMaxMachines) {
    return list.children[kMaxMachines].Error(fmt::format("a cluster has at most {} machines", kMaxMachines));
  }
  for (const Node& table : list.children) {
    ASSIGN_OR_RETURN(cluster.machines.emplace_back(), ReadMachine(table));
  }
  return absl::OkStatus();
}

absl::Status ReadSettings(const Node& table, Cluster& cluster) {
  RETURN_IF_ERROR(document::ExpectTable(table));
  const std::vector<Setting> keys = cluster.settings.List();
  for (const Node& node : table.children) RETURN_IF_ERROR(document::ReadKey(node, "in [settings]", keys));
  return absl::OkStatus();
}

absl::Status ReadTopKey(const Node& node, Cluster& cluster) {
  if (node.key == "format") return absl::OkStatus();
  if (node.key == "id") {
    ASSIGN_OR_RETURN(cluster.id, ParseId(node));
    return absl::OkStatus();
  }
  if (node.key == "machine") return ReadMachines(node, cluster);
  if (node.key == "settings") return ReadSettings(node, cluster);
  for (const Job job : kSeatedJobs) {
    if (node.key != SeatsKey(job)) continue;
    ASSIGN_OR_RETURN(cluster.SeatsOf(job), document::ValuesOf(node));
    if (!cluster.SeatsOf(job).empty() && cluster.SeatsOf(job).size() <= paxos::kMaxSeats) return absl::OkStatus();
    return node.Error(fmt::format("{} must name 1 to {} machines; five is usual", node.key, paxos::kMaxSeats));
  }
  return document::ReadKey(node, "at the top of the file", KeysOf(cluster),
                           {"format", "id", "lock_cell", "file_masters", "machine", "settings"});
}

absl::Status Override(Node& root, const std::string& assignment) {
  if (assignment.starts_with("settings.") || assignment.starts_with("log_level")) {
    return document::Override(root, assignment);
  }
  return absl::InvalidArgumentError(
      fmt::format("--set {}: write settings.KEY=VALUE or log_level=LEVEL; other keys belong in the file", assignment));
}

// The keys whose values are not those of `usual`.
std::string FormatKeys(const std::vector<Setting>& keys, const std::vector<Setting>& usual) {
  std::string text;
  for (size_t index = 0; index < keys.size(); ++index) {
    const Setting& key = keys[index];
    if (key.Format() == usual[index].Format()) continue;
    const bool bare = std::holds_alternative<Bounded<int64_t>>(key.slot) || std::holds_alternative<bool*>(key.slot);
    text += fmt::format("{} = {}\n", key.name, bare ? key.Format() : fmt::format("{:?}", key.Format()));
  }
  return text;
}

}  // namespace

absl::Status CheckFormat(const Node& root) {
  const Node* node = root.Find("format");
  int64_t format = kFormat;
  if (node != nullptr) RETURN_IF_ERROR(document::ReadKey(*node, "", {{"format", Bounded{&format, 1, INT64_MAX}}}));
  if (format <= kFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{}: format {} is newer than this release's, which is {}; run the release that wrote it",
                  root.Nearest("format").place, format, kFormat));
}

absl::StatusOr<rpc::ClusterId> ParseId(const Node& node) {
  ASSIGN_OR_RETURN(const std::string text, document::ValueOf(node));
  rpc::ClusterId id;
  if (text.size() == 16 && absl::SimpleHexAtoi(text, &id.value) && id) return id;
  return node.Error(fmt::format(
      "{:?} is not a cluster's id; keep the 16 hexadecimal digits that `tabletopd init` wrote, or leave it out until "
      "then",
      text));
}

absl::StatusOr<Job> ParseJob(std::string_view name, bool seats_too) {
  const document::Names names(kJobNames.begin() + (seats_too ? 0 : kSeatedJobs.size()), kJobNames.end() - 1);
  const auto job = static_cast<Job>(std::ranges::find(kJobNames, name) - kJobNames.begin());
  if (std::ranges::count(names, name) > 0) return job;
  if (IsSeated(job)) {
    return absl::InvalidArgumentError(
        fmt::format("{:?} is a seat, not one of `roles`; list the machine in {}", name, SeatsKey(job)));
  }
  return absl::InvalidArgumentError(fmt::format("unknown role {:?}{}", name, Suggest(name, names)));
}

absl::StatusOr<Cluster> ParseCluster(std::string_view text, const std::string& path,
                                     const std::vector<std::string>& overrides) {
  ASSIGN_OR_RETURN(Node root, document::Parse(text, path));
  for (const std::string& assignment : overrides) RETURN_IF_ERROR(Override(root, assignment));
  TrimValues(root);
  RETURN_IF_ERROR(CheckFormat(root));

  std::error_code error;
  Cluster cluster{.file = std::filesystem::absolute(path, error), .overrides = overrides};
  if (error) return root.Error(error.message());
  for (const Node& node : root.children) RETURN_IF_ERROR(ReadTopKey(node, cluster));
  if (root.Find("tls") == nullptr) cluster.tls = !cluster.on_loopback();
  RETURN_IF_ERROR(CheckCluster(cluster, root));
  return cluster;
}

absl::Status CheckOverrides(const std::vector<std::string>& overrides) {
  Node root;
  Cluster cluster;
  for (const std::string& assignment : overrides) RETURN_IF_ERROR(Override(root, assignment));
  for (const Node& node : root.children) RETURN_IF_ERROR(ReadTopKey(node, cluster));
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadClusterFile(const std::string& path) {
  std::error_code error;
  const ByteCount size = std::filesystem::file_size(path, error);
  if (error) return absl::InvalidArgumentError(fmt::format("{}: cannot read it: {}", path, error.message()));
  if (size <= kMaxFileSize) return security::ReadWholeFile(path);
  return absl::InvalidArgumentError(fmt::format("{}: a cluster file is at most {}", path, FormatBytes(kMaxFileSize)));
}

absl::StatusOr<Cluster> LoadCluster(const std::string& path, const std::vector<std::string>& overrides) {
  ASSIGN_OR_RETURN(const std::string text, ReadClusterFile(path));
  ASSIGN_OR_RETURN(Cluster cluster, ParseCluster(text, path, overrides));
  if (cluster.id) return cluster;
  return absl::FailedPreconditionError(
      fmt::format("{0}:1: the cluster has no id yet; create it with `tabletopd init --config {0}`", path));
}

std::string FormatNames(const std::vector<std::string>& names) { return fmt::format("[{:?}]", fmt::join(names, ", ")); }

std::string FormatMachine(Machine machine) {
  Machine usual;
  std::string text = "\n[[machine]]\n" + FormatKeys(KeysOf(machine), KeysOf(usual));
  if (machine.jobs == usual.jobs) return text;
  std::vector<std::string> names;
  names.reserve(machine.jobs.size());
  for (const Job job : machine.jobs) names.emplace_back(NameOf(job));
  return fmt::format("{}roles = {}\n", text, FormatNames(names));
}

std::string FormatCluster(Cluster cluster) {
  Cluster usual;
  std::string text = fmt::format("format = {}\nid = {:?}\n", kFormat, FormatId(cluster.id));
  for (const Job job : kSeatedJobs) text += fmt::format("{} = {}\n", SeatsKey(job), FormatNames(cluster.SeatsOf(job)));
  text += FormatKeys(KeysOf(cluster), KeysOf(usual));
  text += "\n[settings]\n" + FormatKeys(cluster.settings.List(), usual.settings.List());
  for (const Machine& machine : cluster.machines) text += FormatMachine(machine);
  return text;
}

}  // namespace tabletop::deployment
