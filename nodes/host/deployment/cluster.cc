#include "nodes/host/deployment/cluster.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

namespace tabletop::deployment {

static_assert(std::ranges::mismatch(roles::kRoleNames, kJobNames).in1 == roles::kRoleNames.end());
static_assert(2 * kJobNames.size() <= kPortsPerMachine);

bool Machine::on_loopback() const {
  in_addr parsed{};
  if (inet_pton(AF_INET, address.c_str(), &parsed) != 1) return address == "localhost";
  return ntohl(parsed.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

Location Machine::location() const {
  const auto number = [](std::string_view text) { return static_cast<uint32_t>(Checksum(text)); };
  return {number(pdu), number(rack), number(name)};
}

std::string Member::Name() const { return fmt::format("{}/{}", machine, NameOf(job)); }

// docs/deploying.md gives the reason for each.
roles::Settings RealSettings() {
  roles::Settings settings;
  settings.paxos.lease = 1200ms;
  settings.paxos.disk_timeout = 10s;
  settings.lock.session_lease = 6s;
  settings.lock.lock_call_timeout = 6s;
  settings.client.request_timeout = 1500ms;

  settings.files.chunk_timeout = 500ms;
  settings.files.patience = 20s;
  settings.files.chunkserver_timeout = 20s;
  settings.files.repair_delay = 1min;
  settings.files.repair_streams = 4;
  settings.files.scrub_interval = 24h;
  settings.files.drain_timeout = 0s;

  settings.tablet.memtable_size = 16 * kMiB;
  settings.tablet.tablet_split_size = 256 * kMiB;
  settings.tablet.tablet_split_load = 2000;
  settings.tablet.log_segment_size = 8 * kMiB;
  settings.tablet.log_backlog = 64 * kMiB;
  settings.tablet.sort_memory = 128 * kMiB;
  settings.tablet.log_stall_limit = 1min;
  settings.master.collection_period = 20s;
  return settings;
}

absl::StatusOr<const Machine*> Cluster::Find(std::string_view name) const {
  const auto found = std::ranges::find(machines, name, &Machine::name);
  if (found != machines.end()) return &*found;
  std::vector<std::string_view> names;
  names.reserve(machines.size());
  for (const Machine& machine : machines) names.push_back(machine.name);
  return absl::NotFoundError(fmt::format("there is no machine {:?}{}", name, Suggest(name, names)));
}

const Machine& Cluster::At(std::string_view name) const {
  const absl::StatusOr<const Machine*> machine = Find(name);
  TT_CHECK(machine.ok());
  return **machine;
}

bool Cluster::on_loopback() const { return std::ranges::all_of(machines, &Machine::on_loopback); }

void Cluster::ChooseSeats(size_t most) {
  const size_t wanted = std::min({most, machines.size(), machines.size() >= 5 ? size_t{5} : size_t{3}});
  for (const Job job : kSeatedJobs) {
    std::vector<std::string>& seats = SeatsOf(job);
    if (!seats.empty()) continue;
    std::map<std::string, int> by_pdu;
    std::map<std::string, int> by_rack;
    const auto crowding = [&](const Machine& machine) {
      return std::tuple(std::ranges::count(seats, machine.name), by_pdu[machine.pdu], by_rack[machine.rack],
                        std::ranges::count(lock_cell, machine.name));
    };
    while (seats.size() < wanted) {
      const Machine& chosen = *std::ranges::min_element(machines, {}, crowding);
      seats.push_back(chosen.name);
      ++by_pdu[chosen.pdu];
      ++by_rack[chosen.rack];
    }
  }
}

std::vector<Member> Cluster::MembersOn(const Machine& machine) const {
  std::vector<Member> members;
  for (const Job job : kSeatedJobs) {
    if (std::ranges::count(SeatsOf(job), machine.name) > 0) members.push_back({machine.name, job});
  }
  for (const Job job : machine.jobs) members.push_back({machine.name, job});
  return members;
}

std::vector<Member> Cluster::Members() const {
  std::vector<Member> members;
  for (const Machine& machine : machines) std::ranges::move(MembersOn(machine), std::back_inserter(members));
  return members;
}

std::string Cluster::AddressOf(const Member& member) const {
  const Machine& machine = At(member.machine);
  return fmt::format("{}:{}", machine.address, machine.port + static_cast<int>(member.job));
}

std::string Cluster::ListenerOf(const Member& member) const {
  const Machine& machine = At(member.machine);
  return fmt::format("{}:{}", machine.address, machine.port + port_shift + static_cast<int>(member.job));
}

std::string Cluster::MetricsOf(const Member& member) const {
  const Machine& machine = At(member.machine);
  return fmt::format("{}:{}", public_metrics || machine.on_loopback() ? machine.address : "127.0.0.1",
                     machine.port + port_shift + kPortsPerMachine / 2 + static_cast<int>(member.job));
}

std::string Cluster::Beside(std::string_view path) const {
  const std::filesystem::path whole = (std::filesystem::path(file).parent_path() / path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

std::string Cluster::DirectoryOf(std::string_view machine) const {
  return fmt::format("{}/machines/{}", Beside(data), machine);
}

std::string Cluster::DirectoryOf(const Member& member) const {
  return fmt::format("{}/{}", DirectoryOf(member.machine), NameOf(member.job));
}

security::TlsFiles Cluster::TlsFilesOf(std::string_view holder) const {
  return security::TlsFiles::In(fmt::format("{}/{}", certificates_directory(), holder));
}

roles::ClusterConfig Cluster::ForRoles() const {
  roles::ClusterConfig config{.id = id, .settings = settings};
  for (const std::string& name : lock_cell) config.lock_cell.push_back(AddressOf({name, Job::kLock}));
  for (const std::string& name : file_masters) config.file_masters.push_back(AddressOf({name, Job::kFileMaster}));
  return config;
}

roles::NodeConfig Cluster::ForRole(const Member& member) const {
  TT_CHECK(member.job < Job::kGateway);
  roles::NodeConfig node{static_cast<roles::Role>(member.job), At(member.machine).location()};
  if (IsSeated(member.job)) {
    const std::vector<std::string>& seats = SeatsOf(member.job);
    node.seat = std::ranges::find(seats, member.machine) - seats.begin();
  }
  return node;
}

host::Options Cluster::OptionsFor(const Member& member) const {
  host::Options options{.name = member.Name(),
                        .listen = ListenerOf(member),
                        .port_shift = static_cast<int>(port_shift),
                        .log_level = host::ParseLogLevel(log_level).value_or(host::LogLevel::kInfo),
                        .cluster = id,
                        .metrics = MetricsOf(member)};
  if (member.job != Job::kSupervisor) options.directory = DirectoryOf(member);
  if (!logs.empty()) options.log_file = fmt::format("{}/{}-{}.log", Beside(logs), member.machine, NameOf(member.job));
  if (tls) options.tls = TlsFilesOf(member.machine);
  return options;
}

rpc::ClusterId NewClusterId() {
  std::random_device entropy;
  return {std::uniform_int_distribution<uint64_t>(1)(entropy)};
}

std::string FormatId(rpc::ClusterId id) { return fmt::format("{:016x}", id.value); }

}  // namespace tabletop::deployment
