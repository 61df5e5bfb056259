// The two forms that a trace is written in. docs/reports.md describes them.
#pragma once

#include <iosfwd>
#include <memory>
#include <string_view>

#include "engine/runtime/units.h"

namespace tabletop::runner {

enum class TraceFormat { kJsonLines, kChrome };

struct TraceLine {
  Time time;
  std::string_view process;  // "machine-3:lock", or just the machine.
  std::string_view event;
  std::string_view fields;  // A JSON object.
};

// Each line is flushed, so that a trace runs right up to a failed assertion. Destroying the writer ends the trace.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  virtual void Write(const TraceLine& line) = 0;
};

std::unique_ptr<TraceWriter> NewTraceWriter(TraceFormat format, std::ostream& out);

}  // namespace tabletop::runner
