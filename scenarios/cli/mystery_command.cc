#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <ostream>

#include "faults/bugs.h"
#include "scenarios/cli/command.h"
#include "scenarios/spec/mystery.h"

namespace tabletop::cli {
namespace {

constexpr std::string_view kAssignment =
    R"(One of the bugs that `tabletop bugs` lists is yours. Plant it with --bug {0}, and find out which.

  tabletop sweep --bug {0} --for 10m --fail-fast
  tabletop shrink out/seed-N.toml --out small.toml
  tabletop run small.toml
  tabletop shell small.toml
  tabletop mystery {1} --answer BUG
)";

class MysteryCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"NUMBER", &number_, "A student's number, which picks the bug"},
            {"--answer BUG", &answer_, "Say whether this is the bug, and exit with 1 if not"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    absl::StripAsciiWhitespace(&number_);
    const std::string mystery = std::string(spec::kMysteryPrefix) + number_;
    RETURN_IF_ERROR(spec::CheckBug(mystery));
    if (!answer_) {
      console.out << fmt::format(kAssignment, mystery, number_);
      return Exit::kPassed;
    }
    absl::StripAsciiWhitespace(&*answer_);
    absl::AsciiStrToLower(&*answer_);
    RETURN_IF_ERROR(faults::CheckBugName(*answer_));
    const bool right = spec::Unmask(mystery) == *answer_;
    console.out << fmt::format("{}: {} is {}{}\n", right ? "Right" : "Wrong", mystery, right ? "" : "not ", *answer_);
    return right ? Exit::kPassed : Exit::kFailed;
  }

 private:
  std::string number_;
  std::optional<std::string> answer_;
};

}  // namespace

std::unique_ptr<Command> NewMysteryCommand() { return std::make_unique<MysteryCommand>(); }

}  // namespace tabletop::cli
