#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "scenarios/history/operation.h"
#include "sim/observer.h"

namespace tabletop::runner {

// How quickly a cluster serves its load and repairs its chunks. docs/scenarios.md defines the figures.
class RateMeter : public sim::Observer, public history::Sink {
 public:
  // The load runs from `start`, for `duration`.
  void Open(Time start, Duration duration);

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void Finish(const history::Operation& operation) override;

  void WriteTo(std::map<std::string, double>& figures) const;

 private:
  // From the start of the first of some copies to the end of the last.
  struct Spell {
    std::optional<Time> began;
    Duration length{};
    int64_t copies = 0;

    void NoteStart(Time now) { began = began.value_or(now); }
    void NoteEnd(Time now) {
      length = now - began.value_or(now);
      ++copies;
    }
  };

  Time end_;
  Duration duration_{};
  int64_t operations_ = 0;
  double benchmark_rate_ = 0;
  Spell repair_;
  Spell rescue_;  // Of the chunks that had one copy.
};

}  // namespace tabletop::runner
