// A step is a command of the shell that changes the run. A scenario's [[step]] tables replay a session with them.
#pragma once

#include <optional>
#include <string>

#include "engine/runtime/units.h"

namespace tabletop::steps {

// One [[step]] table.
struct Step {
  Duration at{};  // It begins then, or when the step before it ends if that is later.
  std::string command;
  std::optional<std::string> gives;  // The gist that its answer must have.
};

// A step that has been taken. Times count from when the cluster first served.
struct Record {
  Step step;
  Duration began{};
  Duration ended{};
  std::string answer;  // May have several lines.
  std::string gist;    // One short line, which leaves out why a step failed.
};

}  // namespace tabletop::steps
