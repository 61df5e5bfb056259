#include <fmt/core.h>

#include <ostream>

#include "engine/console/text.h"
#include "faults/bugs.h"
#include "scenarios/cli/command.h"
#include "scenarios/report/json.h"

namespace tabletop::cli {
namespace {

class BugsCommand : public Command {
 public:
  std::vector<Argument> Arguments() override { return {{"--json", &json_, "Print the list as JSON"}}; }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    const std::vector<faults::Bug> bugs = faults::PlantedBugs();
    console.out << (json_ ? report::ToJson(bugs) : Tabulate(bugs));
    return Exit::kPassed;
  }

 private:
  static std::string Tabulate(const std::vector<faults::Bug>& bugs) {
    std::string text;
    std::string_view part;
    for (const faults::Bug& bug : bugs) {
      if (std::exchange(part, bug.part) != bug.part) text += fmt::format("{}\n", bug.part);
      text += Paragraph(fmt::format("  {:<36} ", bug.name), bug.summary);
    }
    return text;
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewBugsCommand() { return std::make_unique<BugsCommand>(); }

}  // namespace tabletop::cli
