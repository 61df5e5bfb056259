#include <fmt/core.h>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/tabletopd/roll_call.h"

namespace tabletop::tabletopd {
namespace {

// One that is silent has no objection, nor has one whose name does not resolve: the machines of a new cluster may be
// formatted before the others exist.
Task<> HearWitness(Connection& connection, Member seat, Member witness, absl::Status& objection) {
  const absl::StatusOr<Address> address = co_await connection.env.Resolve(connection.cluster.AddressOf(witness));
  if (!address.ok()) co_return;
  const auto past = co_await connection.endpoint.Call(*address, paxos::AskPast{}, kRollCallPatience);
  if (past.ok() && past->has_run) {
    objection = absl::FailedPreconditionError(
        fmt::format("{} is not formatted: {} has run already", seat.Name(), TitleOf(seat.job)));
  } else if (!past.ok() && !absl::IsDeadlineExceeded(past.status())) {
    objection.Update(
        absl::UnavailableError(fmt::format("{} is not formatted: {} cannot say whether {} has run, for {}; try again",
                                           seat.Name(), witness.Name(), TitleOf(seat.job), MessageOf(past.status()))));
  }
}

// A founder that has lost its memory could undo what it once promised, so any sign of a past is a reason to refuse.
absl::Status CheckMayFound(const Cluster& cluster, const Member& seat) {
  ASSIGN_OR_RETURN(const bool has_served, HasFiles(cluster, {seat.machine, Job::kChunkserver}));
  if (has_served) {
    return absl::FailedPreconditionError(
        fmt::format("{} is not formatted: its machine has served the cluster", seat.Name()));
  }
  return RunAsClient(cluster, [&](Connection& connection) -> Task<absl::Status> {
    absl::Status objection;
    Scope hearings(connection.env);
    for (const Member& witness : GroupOf(cluster, seat.job)) {
      if (witness != seat) hearings.Spawn(HearWitness(connection, seat, witness, objection));
    }
    co_await hearings.Join();
    objection.Update(CheckSilenceIsTrue(connection));
    co_return objection;
  });
}

class FormatCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"--config FILE", &file_, "The cluster's file"},
            {"--machine NAME", &machine_, "Which machine this is; by default, the one whose certificate is here"}};
  }

 private:
  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, deployment::LoadCluster(file_));
    ASSIGN_OR_RETURN(const Machine* machine, ChooseMachine(cluster, machine_));
    RETURN_IF_ERROR(CheckDataDirectory(cluster));
    std::vector<Member> seats = cluster.MembersOn(*machine);
    std::erase_if(seats, [](const Member& member) { return !IsSeated(member.job); });
    if (seats.empty()) console.out << machine->name << " has no seat, so there is nothing to format.\n";

    absl::Status refusal;
    for (const Member& seat : seats) {
      absl::Status status = CheckMayFound(cluster, seat);
      if (status.ok()) status = FormatSeat(cluster, seat);
      if (status.ok()) console.out << "Formatted " << seat.Name() << ".\n";
      refusal.Update(status);
    }
    if (refusal.ok() || absl::IsUnavailable(refusal)) return refusal;
    return {refusal.code(), fmt::format("{}\nA new or replaced disk needs no format to join a cluster that has run: "
                                        "just start `tabletopd node`.",
                                        MessageOf(refusal))};
  }

  std::string file_;
  std::optional<std::string> machine_;
};

}  // namespace

std::unique_ptr<cli::Command> NewFormatCommand() { return std::make_unique<FormatCommand>(); }

}  // namespace tabletop::tabletopd
