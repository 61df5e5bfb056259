#include <fmt/core.h>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/tabletopd/roll_call.h"

namespace tabletop::tabletopd {
namespace {

// A founder that has lost its memory could undo what it once promised, so any sign of a past is a reason to refuse.
absl::Status CheckMayFound(const Cluster& cluster, const Member& seat) {
  if (HasFiles(cluster, {seat.machine, Job::kChunkserver})) {
    return absl::FailedPreconditionError(
        fmt::format("{} is not formatted: its machine has served the cluster", seat.Name()));
  }
  std::vector<Member> others = GroupOf(cluster, seat.job);
  std::erase(others, seat);
  return RunAsClient(cluster, [&](Connection& connection) -> Task<absl::Status> {
    if ((co_await RollCall::Take(connection, others)).OfficeOf(seat.job) == nullptr) co_return absl::OkStatus();
    co_return absl::FailedPreconditionError(
        fmt::format("{} is not formatted: {} is running already", seat.Name(), TitleOf(seat.job)));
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
    if (refusal.ok()) return refusal;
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
