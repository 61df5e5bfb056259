#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "engine/console/text.h"
#include "nodes/host/tabletopd/display.h"
#include "nodes/host/tabletopd/survey.h"

namespace tabletop::tabletopd {
namespace {

std::string HoldingsOf(const ProcessState& process) {
  if (process.tablets > 0) return Counted(process.tablets, "tablet");
  if (process.free_bytes == 0) return "";
  return fmt::format("{}, with {} free", Sized(process.stored_bytes), Sized(process.free_bytes));
}

void PrintSurvey(std::ostream& out, const Survey& survey) {
  if (survey.processes.empty()) return;
  out << fmt::format("Cluster {}: {} in {}; {} in {}\n\n", survey.cluster, Counted(std::ssize(survey.tables), "table"),
                     Counted(survey.tablets, "tablet"), Counted(survey.files, "file"), Counted(survey.chunks, "chunk"));
  std::vector<std::vector<std::string>> rows = {{"MACHINE", "ROLE", "STATE", "ADDRESS", "METRICS", "HOLDS"}};
  for (const ProcessState& process : survey.processes) {
    rows.push_back(
        {process.machine, process.role, process.state, process.address, process.metrics, HoldingsOf(process)});
  }
  PrintTable(out, rows);
  out << '\n';
}

class StatusCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override { return {{"--json", &json_, "Print one JSON object"}}; }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const Cluster cluster, Load());
    Survey survey{.cluster = deployment::FormatId(cluster.id)};
    absl::Status status = Connect([&](Connection& connection) -> Task<absl::Status> {
      survey = co_await Survey::Take(connection);
      co_return survey.healthy ? absl::OkStatus() : absl::AbortedError("");
    });
    if (client::IsPermanent(status)) return status;
    // What is left of the message is why the cluster could not be reached.
    const std::string obstacle(absl::StripAsciiWhitespace(status.message()));
    if (!obstacle.empty()) survey.problems.push_back(obstacle);

    if (json_) {
      console.out << Describe(survey) << '\n';
      return survey.healthy ? absl::OkStatus() : absl::AbortedError("The cluster is not healthy.");
    }
    PrintSurvey(console.out, survey);
    return ReportProblems(console.out, survey.problems);
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewStatusCommand() { return std::make_unique<StatusCommand>(); }

}  // namespace tabletop::tabletopd
