#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/cli/command.h"
#include "scenarios/runner/run.h"
#include "scenarios/runner/trace.h"

namespace tabletop::cli {

struct TracePlan {
  runner::TraceFilter filter;
  runner::TraceFormat format = runner::TraceFormat::kJsonLines;
  bool messages = false;
  bool operations = false;

  void Attach(runner::Trace& trace, runner::Options& options) const;
};

// The options that say what goes into a trace, and in which form.
class TraceArguments {
 public:
  std::vector<Argument> Arguments();
  // `tracing` is whether --trace was given, which each of the others needs.
  absl::StatusOr<TracePlan> Plan(bool tracing);

 private:
  std::optional<std::string> format_;
  bool messages_ = false;
  bool operations_ = false;
  std::vector<std::string> nodes_;
  std::vector<std::string> kinds_;
  std::vector<std::string> rows_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
};

}  // namespace tabletop::cli
