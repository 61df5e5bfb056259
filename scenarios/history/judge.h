// The checks that need only what clients saw, and so can judge a run of real processes as well as a simulated one.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/runtime/event.h"
#include "scenarios/history/operation.h"

namespace tabletop::history {

// `detail`, with the time before it.
std::string Stamped(Duration now, std::string_view detail);

// Knows one invariant. Give it every operation, and every event of events.h, in order of time.
class Judge : public Sink {
 public:
  // `now` is true time, and `who` names the client that tells of the event.
  virtual void OnEvent(Duration /*now*/, std::string_view /*who*/, const Event& /*event*/) {}
  // The read-back is over, and no operation is in flight.
  virtual void Conclude() {}

  // Empty while the invariant holds. May have several lines.
  const std::string& failure() const { return failure_; }

 protected:
  // Both keep the first failure.
  void Fail(std::string detail);
  void FailAt(Duration now, std::string_view detail) { Fail(Stamped(now, detail)); }

 private:
  std::string failure_;
};

// docs/checks.md describes each.
std::unique_ptr<Judge> NewLockExclusion();
std::unique_ptr<Judge> NewAnswers();
std::unique_ptr<Judge> NewLinearizability();
std::unique_ptr<Judge> NewRecords();
std::unique_ptr<Judge> NewDurability();

}  // namespace tabletop::history
