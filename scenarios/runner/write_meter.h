#pragma once

#include "faults/events.h"
#include "scenarios/history/operation.h"
#include "scenarios/workloads/histogram.h"
#include "sim/observer.h"

namespace tabletop::runner {

// Compares the latency of the workloads' writes late in a run with what it was before any fault.
class WriteMeter : public sim::Observer, public history::Sink {
 public:
  // The writes that start from then on are the late ones.
  void MeasureFrom(Time from) { from_ = from; }

  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    struck_ |= event.As<faults::FaultStruck>() != nullptr;
  }

  // One that did not succeed counts for as long as its client waited.
  void Finish(const history::Operation& operation) override {
    if (operation.IsRead() || operation.purpose != history::Purpose::kLoad) return;
    if (!struck_) healthy_.Add(operation.end - operation.start);
    if (Time(operation.start) >= from_) late_.Add(operation.end - operation.start);
  }

  Duration p99() const { return late_.Percentile(99); }
  // Zero if either time saw no write.
  double slowdown() const { return healthy_.longest() > 0s ? Seconds(p99()) / Seconds(healthy_.Percentile(99)) : 0; }

 private:
  Time from_ = kNever;
  bool struck_ = false;
  workloads::Histogram healthy_;
  workloads::Histogram late_;
};

}  // namespace tabletop::runner
