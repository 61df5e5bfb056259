#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/console/text.h"
#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/deployment/role_process.h"
#include "nodes/host/deployment/shutdown.h"
#include "nodes/host/names.h"
#include "nodes/host/tabletopd/credentials.h"
#include "nodes/host/tabletopd/gateway_process.h"
#include "nodes/host/tabletopd/supervision.h"

namespace tabletop::tabletopd {
namespace {

// Debian, for one, gives a host's own name a loopback address.
absl::Status CheckReachable(const Cluster& cluster, const Machine& machine) {
  ASSIGN_OR_RETURN(const Address address, host::LookUp(cluster.AddressOf({machine.name})));
  if (machine.on_loopback() || HostOf(address) >> 24 != 127) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{} is a loopback address here, where no other machine could call; correct /etc/hosts, or give "
                  "machine {:?} its IP address in {}",
                  machine.address, machine.name, cluster.file));
}

void Advise(const Cluster& cluster, const Machine& machine, const Console& console) {
  if (!cluster.on_loopback() && HasAuthority(cluster)) {
    console.err << Printable(fmt::format("Warning: {} holds the authority's key, which belongs on no node.\n",
                                         cluster.authority_directory()));
  }
  for (const Member& member : cluster.MembersOn(machine)) {
    if (!IsSeated(member.job) || HasFiles(cluster, member).value_or(true)) continue;
    console.err << fmt::format(
        "{} has an empty disk, and waits for its group to admit it. Only if the cluster has never run, stop this and "
        "run `tabletopd format` first.\n",
        member.Name());
  }
}

Task<absl::Status> UntilStopped(host::Process& /*process*/, Connection& connection) {
  co_await connection.env.stop_requested().Raised();
  co_return absl::OkStatus();
}

absl::Status RunMachine(const Cluster& cluster, const Machine& machine, const Console& console) {
  Supervision supervision(console);
  RETURN_IF_ERROR(CheckReachable(cluster, machine));
  RETURN_IF_ERROR(PrepareDirectories(cluster, {machine.name}));
  ASSIGN_OR_RETURN(const auto lock, deployment::DirectoryLock::Take(cluster.DirectoryOf(machine.name), 0s));
  const std::vector<Member> members = cluster.MembersOn(machine);
  RETURN_IF_ERROR(AwaitOrphans(cluster, members));
  Advise(cluster, machine, console);
  const Duration stop_limit = 15s + cluster.settings.files.drain_timeout;
  return supervision.Run(cluster, machine, {members, UntilStopped, deployment::StopMachine, stop_limit});
}

// Loading the program has touched megabytes of code and symbols, mostly gRPC's, that a role never uses again. This
// takes all read-only pages out of its resident set; those that it does use come back from the page cache.
void UnmapLoadedCode() {
  const auto unmap = [](dl_phdr_info* object, size_t /*size*/, void* /*context*/) {
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      const uintptr_t first_page = start - start % getpagesize();
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      madvise(reinterpret_cast<void*>(first_page), start + segment.p_memsz - first_page, MADV_DONTNEED);
    }
    return 0;
  };
  dl_iterate_phdr(unmap, nullptr);
}

absl::Status RunMember(const Cluster& cluster, const Machine& machine, const std::string& role) {
  ASSIGN_OR_RETURN(const Job job, deployment::ParseJob(role, /*seats_too=*/true));
  const Member member{machine.name, job};
  if (std::ranges::count(cluster.MembersOn(machine), member) == 0) {
    return absl::InvalidArgumentError(fmt::format("{} gives machine {:?} no {}", cluster.file, machine.name, role));
  }
  absl::Status status = PrepareDirectories(cluster, member);
  UnmapLoadedCode();
  if (status.ok()) status = job == Job::kGateway ? RunGateway(cluster, member) : RunRole(cluster, member);
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", member.Name(), MessageOf(status))};
}

class NodeCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"--config FILE", &file_, "The cluster's file"},
            {"--machine NAME", &machine_, "Which machine this is; by default, the one whose certificate is here"},
            {"--role ROLE", &role_, "Be just this one of the machine's processes, and supervise no others"},
            {"--set KEY=VALUE", &overrides_, "For this run, like settings.memtable_size=64MiB or log_level=debug"}};
  }

 private:
  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, deployment::LoadCluster(file_, overrides_));
    ASSIGN_OR_RETURN(const Machine* machine, ChooseMachine(cluster, machine_));
    return role_ ? RunMember(cluster, *machine, *role_) : RunMachine(cluster, *machine, console);
  }

  std::string file_;
  std::optional<std::string> machine_;
  std::optional<std::string> role_;
  std::vector<std::string> overrides_;
};

}  // namespace

std::unique_ptr<cli::Command> NewNodeCommand() { return std::make_unique<NodeCommand>(); }

}  // namespace tabletop::tabletopd
