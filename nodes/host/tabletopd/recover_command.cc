#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <iostream>

#include "engine/console/text.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/tabletopd/roll_call.h"
#include "nodes/host/tabletopd/stopped_disks.h"

namespace tabletop::tabletopd {
namespace {

struct Survivor {
  Member seat;
  paxos::StoredState state;
};

std::string_view ConsequencesFor(Job group) {
  if (group == Job::kLock) {
    return "For tables, that may undo the latest creations, drops, and changes of schema or access, and may leave "
           "tablets unreadable if the root tablet has changed since.";
  }
  return "For tables, that may lose the latest acknowledged writes, and may leave tablets unreadable if their files "
         "are forgotten.";
}

absl::Status Confirm(const Console& console) {
  console.err << "Type yes to go on: " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  if (absl::StripAsciiWhitespace(answer) == "yes") return absl::OkStatus();
  return absl::AbortedError("Not confirmed, so nothing is changed.");
}

class RecoverCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"GROUP", &group_name_, "lock or file-master"},
            {"--machine NAME", &machine_, "The stopped survivor that this runs on; on loopback, the best is found"},
            {"--yes", &confirmed_, "Do not ask for confirmation"}};
  }

  absl::Status Run(const Console& console) override {
    std::string chosen;
    RETURN_IF_ERROR(ReadOption({"GROUP", Choice{&chosen, {"lock", "file-master"}}}, group_name_));
    group_ = chosen == NameOf(Job::kLock) ? Job::kLock : Job::kFileMaster;
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    RETURN_IF_ERROR(CheckDataDirectory(cluster));
    if (!is_stopped()) RETURN_IF_ERROR(Connect([this](Connection& connection) { return CheckLeaderless(connection); }));
    ASSIGN_OR_RETURN(const Survivor survivor, FindSurvivor(cluster));

    console.out << Paragraph("", fmt::format("This makes {} the only voter of {}. {} {}", survivor.seat.Name(),
                                             TitleOf(group_), DescribeRisk(survivor.state), ConsequencesFor(group_)))
                << std::flush;
    if (!confirmed_) RETURN_IF_ERROR(Confirm(console));
    RETURN_IF_ERROR(deployment::RunOnDirectory(
        cluster.DirectoryOf(survivor.seat), host::DiskAccess::kWrite, [&](Env& env) -> Task<absl::Status> {
          co_return (co_await paxos::ForceSoleVoter(env, cluster.id, PaxosNameOf(group_))).status();
        }));
    console.out << fmt::format("Done. Start {}, and then run `tabletopd fsck`.\n",
                               is_local() ? "`tabletopd up`" : survivor.seat.machine + " before the other machines");
    return absl::OkStatus();
  }

  // Stopping the survivor may itself have begun an election.
  Task<absl::Status> CheckLeaderless(Connection& connection) const {
    const RollCall roll = co_await RollCall::TakeOnceElected(connection, group_);
    if (roll.OfficeOf(group_) == nullptr) co_return CheckSilenceIsTrue(connection);
    co_return absl::FailedPreconditionError(
        fmt::format("{} has a leader, so it has its majority, and mends lost replicas by itself", TitleOf(group_)));
  }

  // The replica on this host whose log is the most complete.
  absl::StatusOr<Survivor> FindSurvivor(const Cluster& cluster) const {
    ASSIGN_OR_RETURN(const std::vector<const Machine*> here, MachinesHere(cluster, machine_));
    std::vector<Survivor> survivors;
    for (const Member& seat : GroupOf(cluster, group_)) {
      if (std::ranges::count(here, seat.machine, &Machine::name) == 0) continue;
      const absl::StatusOr<paxos::StoredState> state = InspectSeat(cluster, seat);
      if (absl::IsNotFound(state.status()) || absl::IsDataLoss(state.status())) continue;
      RETURN_IF_ERROR(state.status());
      survivors.push_back({seat, *state});
    }
    if (survivors.empty()) {
      return absl::DataLossError(
          fmt::format("no replica of {} is intact here; try another machine, or restore a backup into a new cluster",
                      TitleOf(group_)));
    }
    const Survivor& best = *std::ranges::max_element(survivors, {}, [](const Survivor& one) { return one.state.last; });
    const size_t voters = std::ranges::count_if(survivors, [&](const Survivor& one) {
      return std::ranges::count(best.state.voters, one.state.id, &paxos::Member::id) > 0;
    });
    const size_t seated =
        std::ranges::count_if(best.state.voters, [](const paxos::Member& one) { return bool{one.id}; });
    if (2 * voters <= seated) return best;
    return absl::FailedPreconditionError(fmt::format(
        "{} of the {} voters of {} are intact, which is a majority; just start them", voters, seated, TitleOf(group_)));
  }

  std::string group_name_;
  std::optional<std::string> machine_;
  bool confirmed_ = false;
  Job group_ = Job::kLock;
};

}  // namespace

std::unique_ptr<cli::Command> NewRecoverCommand() { return std::make_unique<RecoverCommand>(); }

}  // namespace tabletop::tabletopd
