// A cluster of real machines: who runs what, at which address, and in which directory.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/host/process.h"
#include "nodes/roles/role.h"

namespace tabletop::deployment {

// What a process does: each roles::Role, and the two that only real machines have.
enum class Job { kLock, kFileMaster, kChunkserver, kMaster, kTabletServer, kGateway, kSupervisor };

inline constexpr std::array<std::string_view, 7> kJobNames = {"lock",          "file-master", "chunkserver", "master",
                                                              "tablet-server", "gateway",     "supervisor"};
constexpr std::string_view NameOf(Job job) { return kJobNames[static_cast<size_t>(job)]; }

// The jobs that hold seats in a Paxos group.
inline constexpr std::array kSeatedJobs = {Job::kLock, Job::kFileMaster};
constexpr bool IsSeated(Job job) { return job == Job::kLock || job == Job::kFileMaster; }

// A machine has a port for each job in the first half of these, and one for its metrics in the second.
inline constexpr int64_t kPortsPerMachine = 16;

struct Machine {
  std::string name;
  std::string address;  // A host name or an IPv4 address.
  int64_t port = 7400;  // The first of kPortsPerMachine.
  int64_t gateway_port = 8086;
  std::string rack;
  std::string pdu;
  std::set<Job> jobs = {Job::kChunkserver, Job::kMaster, Job::kTabletServer, Job::kGateway};  // Seats aside.

  bool on_loopback() const;
  // Follows from the names alone, so editing the cluster's file moves no other machine.
  Location location() const;
};

// One process of a cluster.
struct Member {
  std::string machine;
  Job job = Job::kSupervisor;

  // "m1/lock".
  std::string Name() const;
  auto operator<=>(const Member&) const = default;
};

// The defaults for real disks and busy machines, where they differ from the simulator's.
roles::Settings RealSettings();

struct Cluster {
  std::string file;                    // The absolute path that it was read from.
  std::vector<std::string> overrides;  // Each KEY=VALUE that was applied to the file.

  rpc::ClusterId id;  // None until `tabletopd init`.
  std::vector<Machine> machines;
  std::vector<std::string> lock_cell;  // Machines' names, by seat.
  std::vector<std::string> file_masters;
  bool tls = false;  // Always set if any machine is beyond loopback.
  bool public_metrics = false;
  int64_t port_shift = 0;     // See host::Options.
  std::string data = "data";  // These two directories may be relative to the file's.
  std::string logs;           // Empty for standard error.
  std::string log_level = "info";
  roles::Settings settings = RealSettings();

  // NOT_FOUND, with a suggestion. The calls below take only machines that are there.
  absl::StatusOr<const Machine*> Find(std::string_view name) const;
  const Machine& At(std::string_view name) const;
  bool on_loopback() const;

  std::vector<std::string>& SeatsOf(Job job) { return job == Job::kLock ? lock_cell : file_masters; }
  const std::vector<std::string>& SeatsOf(Job job) const { return job == Job::kLock ? lock_cell : file_masters; }
  // Spreads each group that has no seats yet as widely as it can. It gets five, or three if there are fewer machines.
  void ChooseSeats(size_t most = 5);

  // Supervisors are left out.
  std::vector<Member> MembersOn(const Machine& machine) const;
  std::vector<Member> Members() const;

  // Each is "host:port". The first is for Env::Resolve, and the others are real.
  std::string AddressOf(const Member& member) const;
  std::string ListenerOf(const Member& member) const;
  std::string MetricsOf(const Member& member) const;

  // `path`, taken as relative to the file's directory.
  std::string Beside(std::string_view path) const;
  std::string DirectoryOf(std::string_view machine) const;
  std::string DirectoryOf(const Member& member) const;
  std::string authority_directory() const { return Beside("authority"); }
  std::string certificates_directory() const { return Beside("certificates"); }
  // Those of a machine, or of kOperator.
  security::TlsFiles TlsFilesOf(std::string_view holder) const;
  std::string token_file() const { return Beside("tokens"); }

  roles::ClusterConfig ForRoles() const;
  // For a member whose job is a role.
  roles::NodeConfig ForRole(const Member& member) const;
  host::Options OptionsFor(const Member& member) const;
};

// Holds the certificate that commands use. No machine may have this name.
inline constexpr std::string_view kOperator = "operator";

rpc::ClusterId NewClusterId();
// 16 hexadecimal digits.
std::string FormatId(rpc::ClusterId id);

}  // namespace tabletop::deployment
