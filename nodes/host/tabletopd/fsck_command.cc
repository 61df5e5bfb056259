#include <fmt/core.h>

#include "engine/console/text.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/tabletopd/audit.h"
#include "nodes/host/tabletopd/display.h"
#include "nodes/host/tabletopd/stopped_disks.h"

namespace tabletop::tabletopd {
namespace {

// Each of these says in a line what a stopped member's directory holds.
absl::StatusOr<std::string> CheckSeatOffline(const Cluster& cluster, const Member& seat) {
  ASSIGN_OR_RETURN(const paxos::StoredState state, InspectSeat(cluster, seat));
  return fmt::format("{}, whose log ends at ballot {}, slot {}", state.voter ? "a voter" : "a spare",
                     state.last.ballot.value, state.last.slot);
}

absl::StatusOr<std::string> CheckChunkserverOffline(const Cluster& cluster, const Member& chunkserver) {
  ASSIGN_OR_RETURN(const ReplicaTally tally, ScanChunkserver(cluster, chunkserver));
  if (tally.damaged.empty()) return fmt::format("{}, {}", Counted(tally.replicas, "replica"), Sized(tally.bytes));
  return absl::DataLossError("these replicas are damaged: " + Listed(tally.damaged));
}

class FsckCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"--offline", &offline_, "Read the disks of a stopped machine; implied if `up` is not running"},
            {"--machine NAME", &machine_, "With --offline: which machine this is"}};
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    if (offline_ || machine_ || is_stopped()) return CheckOffline(cluster, console.out);
    return Connect([&](Connection& connection) -> Task<absl::Status> {
      CO_ASSIGN_OR_RETURN(const Audit audit, co_await Audit::Take(connection));
      console.out << fmt::format("Checked {}, {} and {}; read {}, {}.\n", Counted(audit.tablets, "tablet"),
                                 Counted(audit.snapshots, "snapshot"), Counted(audit.files, "file"),
                                 Counted(audit.replicas, "replica"), Sized(audit.bytes));
      co_return ReportProblems(console.out, audit.problems);
    });
  }

  absl::Status CheckOffline(const Cluster& cluster, std::ostream& out) const {
    RETURN_IF_ERROR(CheckDataDirectory(cluster));
    ASSIGN_OR_RETURN(const std::vector<const Machine*> machines, MachinesHere(cluster, machine_));
    std::vector<std::string> problems;
    for (const Machine* machine : machines) {
      for (const Member& member : cluster.MembersOn(*machine)) {
        if (!IsSeated(member.job) && member.job != Job::kChunkserver) continue;
        const auto found = (IsSeated(member.job) ? CheckSeatOffline : CheckChunkserverOffline)(cluster, member);
        if (absl::IsFailedPrecondition(found.status()) || absl::IsCancelled(found.status())) return found.status();
        if (found.ok()) {
          out << member.Name() << ": " << *found << '\n';
        } else {
          problems.push_back(fmt::format("{}: {}", member.Name(), MessageOf(found.status())));
        }
      }
    }
    out << "Only a running cluster can tell whether a replica or a file is missing or cut short.\n";
    return ReportProblems(out, problems);
  }

  bool offline_ = false;
  std::optional<std::string> machine_;
};

}  // namespace

std::unique_ptr<cli::Command> NewFsckCommand() { return std::make_unique<FsckCommand>(); }

}  // namespace tabletop::tabletopd
