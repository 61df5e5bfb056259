#include <ostream>

#include "engine/console/text.h"
#include "scenarios/cli/command.h"
#include "scenarios/history/history_file.h"
#include "scenarios/history/verdict.h"

namespace tabletop::cli {
namespace {

class CheckCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"HISTORY", &path_, "A file of JSON Lines, one operation a line"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    ASSIGN_OR_RETURN(std::vector<history::Operation> operations, history::ReadFile(path_));
    const history::Verdict verdict = history::CheckHistory(std::move(operations));
    console.out << Printable(verdict.Explain()) << '\n';
    return verdict.linearizable() ? Exit::kPassed : Exit::kFailed;
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> NewCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace tabletop::cli
