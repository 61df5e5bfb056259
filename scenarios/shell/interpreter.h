#pragma once

#include <set>
#include <string>
#include <string_view>

#include "scenarios/shell/commands.h"

namespace tabletop::shell {

// Turns lines into what they do and print.
class Interpreter {
 public:
  explicit Interpreter(Session& session) : context_{session} {}

  // The output is safe to print. It ends with any check that has just failed.
  Output Execute(std::string_view line);
  // The words that may come after `line`, which ends between words.
  Words Complete(std::string_view line);

  std::string Prompt() const;
  const Context& context() const { return context_; }

 private:
  Output Dispatch(Words words);
  Output TakeStep(const Words& words);
  std::string Struck(Duration time);
  std::string NewFailures();
  Words Candidates(const std::string& placeholder, const Words& words);

  Context context_;
  std::set<std::string> failures_told_;
};

}  // namespace tabletop::shell
