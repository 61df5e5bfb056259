#include "nodes/host/deployment/local_cluster.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/cluster_text.h"
#include "nodes/host/names.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::deployment {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kClusterFile = "cluster.toml";
// A directory, which is the first thing that formatting makes, and which it removes last.
constexpr std::string_view kUnfinishedMark = "tabletop-is-formatting";
// A command that looks whether the cluster is running holds the lock for an instant.
constexpr Duration kLockPatience = 100ms;

// Where it looks for free ports, and how often.
constexpr int64_t kLowest = 10'000;
constexpr int64_t kFirstEphemeral = 32'768;
constexpr int kTries = 100;

std::vector<fs::path> EntriesOf(const fs::path& directory) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().filename() != "lost+found") entries.push_back(entry.path());
  }
  return entries;
}

bool IsMadeByFormatting(const fs::path& entry) {
  const std::string name = entry.filename();
  return name == kUnfinishedMark || name == "machines" || name == "logs" ||
         name.find(kClusterFile) != std::string::npos || name.find(kStampFile) != std::string::npos;
}

// Whether the directory holds nothing worth keeping.
bool IsBlank(const fs::path& directory) {
  const std::vector<fs::path> entries = EntriesOf(directory);
  return entries.empty() ||
         (fs::exists(directory / kUnfinishedMark) && std::ranges::all_of(entries, IsMadeByFormatting));
}

absl::StatusOr<std::string> Complete(Cluster plan) {
  ASSIGN_OR_RETURN(int64_t port, FindFreePorts(std::ssize(plan.machines) * kPortsPerMachine));
  for (Machine& machine : plan.machines) machine.port = std::exchange(port, port + kPortsPerMachine);
  plan.id = NewClusterId();
  plan.ChooseSeats();
  return FormatCluster(std::move(plan));
}

absl::Status FormatDirectory(const fs::path& directory, Cluster plan) {
  const std::string file = directory / kClusterFile;
  ASSIGN_OR_RETURN(const std::string text, Complete(std::move(plan)));
  ASSIGN_OR_RETURN(const Cluster cluster, ParseCluster(text, file));

  fs::permissions(directory, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
  RETURN_IF_ERROR(security::MakePrivateDirectory(directory / kUnfinishedMark));
  for (const fs::path& entry : EntriesOf(directory)) {
    if (entry.filename() != kUnfinishedMark) fs::remove_all(entry);
  }
  RETURN_IF_ERROR(security::WritePrivateFile(file, text));
  RETURN_IF_ERROR(FormatSeats(cluster));
  fs::remove(directory / kUnfinishedMark);
  return absl::OkStatus();
}

// Copies of one directory may start at the same moment, and all find its ports free. So each first takes a name, in the
// kernel's abstract namespace, which it keeps for as long as the result lives.
std::optional<security::Descriptor> ClaimPorts(const Cluster& cluster) {
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(&name.sun_path[1], "tabletop-ports-{}", cluster.machines.front().port + cluster.port_shift);
  security::Descriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(claim.number(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) return {};
  std::vector<Member> members = cluster.Members();
  members.push_back({cluster.machines.front().name, Job::kSupervisor});
  for (const Member& member : members) {
    if (!CheckPortIsFree(cluster.ListenerOf(member)).ok() || !CheckPortIsFree(cluster.MetricsOf(member)).ok())
      return {};
  }
  return claim;
}

// Keeps the ports that the cluster had last time, if it can.
absl::StatusOr<security::Descriptor> SettlePorts(Cluster& cluster) {
  std::optional<security::Descriptor> claim = ClaimPorts(cluster);
  if (claim) return *std::move(claim);
  const auto [lowest, highest] = std::ranges::minmax(cluster.machines, {}, &Machine::port);
  const int64_t least = kLowest - lowest.port;
  const int64_t most = std::max(least, kFirstEphemeral - kPortsPerMachine - highest.port);
  Random random(NewClusterId().value);
  for (int tries = 0; tries < kTries; ++tries) {
    cluster.port_shift = random.Between(least, most);
    if (std::optional<security::Descriptor> other = ClaimPorts(cluster)) {
      ASSIGN_OR_RETURN(ClusterText text, ClusterText::Read(cluster.file));
      text.Set("port_shift", std::to_string(cluster.port_shift));
      RETURN_IF_ERROR(text.Save());
      return *std::move(other);
    }
  }
  return absl::ResourceExhaustedError("found too few free ports on 127.0.0.1");
}

}  // namespace

Cluster LoopbackPlan(int machines) {
  Cluster plan{.data = ".", .logs = "logs"};
  for (int number = 1; number <= machines; ++number) {
    plan.machines.push_back({.name = fmt::format("m{}", number),
                             .address = "127.0.0.1",
                             .rack = fmt::format("r{}", number),
                             .pdu = fmt::format("p{}", number),
                             .jobs = {Job::kChunkserver, Job::kMaster, Job::kTabletServer}});
  }
  return plan;
}

absl::Status CheckPortIsFree(const std::string& address) {
  ASSIGN_OR_RETURN(const Address found, host::LookUp(address));
  const sockaddr_in wanted{.sin_family = AF_INET, .sin_port = htons(PortOf(found)), .sin_addr = {htonl(HostOf(found))}};
  const security::Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(probe.number(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);  // As servers do.
  if (bind(probe.number(), reinterpret_cast<const sockaddr*>(&wanted), sizeof wanted) == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format("cannot listen on {}: {}", address, std::strerror(errno)));
}

absl::StatusOr<int64_t> FindFreePorts(int64_t count, const Cluster& beside) {
  const auto is_free = [&](int64_t port) {
    const auto has_it = [&](const Machine& machine) {
      return port >= machine.port && port < machine.port + kPortsPerMachine;
    };
    return std::ranges::none_of(beside.machines, has_it) && CheckPortIsFree(fmt::format("127.0.0.1:{}", port)).ok();
  };
  Random random(NewClusterId().value);
  for (int tries = 0; tries < kTries; ++tries) {
    const int64_t first = random.Between(kLowest / count, kFirstEphemeral / count - 1) * count;
    int64_t free = 0;
    while (free < count && is_free(first + free)) ++free;
    if (free == count) return first;
  }
  return absl::ResourceExhaustedError(fmt::format("found no {} free ports in a row on 127.0.0.1", count));
}

absl::StatusOr<LocalCluster> LocalCluster::Open(const std::string& directory, Cluster plan,
                                                const std::vector<std::string>& overrides) try {
  if (directory.empty()) return absl::InvalidArgumentError("the directory's name is empty");
  RETURN_IF_ERROR(CheckOverrides(overrides));
  if (const absl::Status made = security::MakePrivateDirectory(directory); !made.ok()) {
    return absl::InvalidArgumentError(made.message());
  }
  ASSIGN_OR_RETURN(DirectoryLock lock, DirectoryLock::Take(directory, kLockPatience));
  if (IsBlank(directory)) RETURN_IF_ERROR(FormatDirectory(directory, std::move(plan)));
  RETURN_IF_ERROR(lock.Sync());  // Or a power cut might bring back the mark, even one that an earlier run removed.
  ASSIGN_OR_RETURN(Cluster cluster, Describe(directory, overrides));
  RETURN_IF_ERROR(AwaitOrphans(cluster, cluster.Members()));
  ASSIGN_OR_RETURN(security::Descriptor ports, SettlePorts(cluster));
  return LocalCluster(std::move(lock), std::move(ports), std::move(cluster));
} catch (const fs::filesystem_error& error) {
  return absl::UnavailableError(fmt::format("{}: {}", error.path1().string(), error.code().message()));
}

absl::StatusOr<Cluster> LocalCluster::Describe(const std::string& directory,
                                               const std::vector<std::string>& overrides) {
  const absl::Status stamp = ReadStamp(directory).status();
  std::error_code ignored;
  if (absl::IsNotFound(stamp) || (stamp.ok() && fs::exists(fs::path(directory) / kUnfinishedMark, ignored))) {
    return absl::FailedPreconditionError(fmt::format(
        "{} holds no Tabletop cluster; name one that `tabletopd up` has made, or give `up` a new or empty directory",
        directory));
  }
  RETURN_IF_ERROR(stamp);
  ASSIGN_OR_RETURN(Cluster cluster, LoadCluster(fs::path(directory) / kClusterFile, overrides));
  RETURN_IF_ERROR(CheckDataDirectory(cluster));
  if (cluster.on_loopback()) return cluster;
  return absl::FailedPreconditionError(
      fmt::format("{} names machines beyond loopback; use --config, and `tabletopd node`", cluster.file));
}

}  // namespace tabletop::deployment
