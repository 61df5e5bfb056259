#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rpc/frame.h"
#include "scenarios/history/operation.h"
#include "scenarios/runner/focus.h"
#include "scenarios/runner/trace_format.h"
#include "sim/observer.h"

namespace tabletop::runner {

// A line must match one item of each list that has any.
struct TraceFilter {
  std::vector<std::string> nodes;  // "machine-3", "tablet-server" or "machine-3:tablet-server".
  std::vector<std::string> kinds;  // "tablet", "tablet.serving", or a message's name, "tablet.Mutate".
  std::vector<RowName> rows;
  Time from;
  Time to = kNever;
};

// Writes what it is given to observe, in a form that docs/reports.md describes. The caller checks the stream, once the
// trace is destroyed.
class Trace : public sim::Observer, public sim::MessageObserver, public history::Sink {
 public:
  Trace(std::ostream& out, rpc::ClusterId cluster, TraceFilter filter = {},
        TraceFormat format = TraceFormat::kJsonLines);

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnPower(Time now, const sim::Machine& machine, bool on) override;
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;
  void Finish(const history::Operation& operation) override;

  int64_t lines() const { return lines_; }

 private:
  bool HasTime(Time time) const { return time >= filter_.from && time <= filter_.to; }
  bool HasNode(std::string_view process) const;
  bool HasKind(std::string_view event) const;
  bool HasRow(const rpc::Header& header, std::string_view body);
  void WriteIfWanted(const TraceLine& line);
  void Write(const TraceLine& line);

  rpc::ClusterId cluster_;
  TraceFilter filter_;
  std::unique_ptr<TraceWriter> writer_;
  int64_t lines_ = 0;

  // With a filter on rows.
  std::optional<Focus> focus_;
  std::vector<std::string> encoded_keys_;
  std::set<rpc::CallId> calls_;  // Those that named a row, until they are answered.
};

}  // namespace tabletop::runner
