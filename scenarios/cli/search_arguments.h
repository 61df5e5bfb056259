// The options that the commands which run many scenarios share.
#pragma once

#include <optional>
#include <string>

#include "engine/console/option.h"
#include "scenarios/cli/command.h"
#include "scenarios/search/lab.h"
#include "scenarios/search/seeds.h"

namespace tabletop::cli {

// Those of --seeds, or else `usual`.
absl::StatusOr<search::Seeds> ReadSeeds(const std::optional<std::string>& text, const search::Seeds& usual);

struct LabArguments {
  std::optional<std::string> jobs;
  std::optional<std::string> stall_limit;

  Argument JobsArgument() { return {"--jobs N", &jobs, "How many runs go at once (default: one for each CPU)"}; }
  Argument StallArgument() {
    return {"--stall-limit TIME", &stall_limit, "CPU time without progress that counts as an endless loop (10s)"};
  }

  absl::StatusOr<search::Pool::Options> Read() const;
};

}  // namespace tabletop::cli
