#include "scenarios/runner/rate_meter.h"

#include "nodes/files/client/events.h"
#include "scenarios/workloads/benchmark.h"

namespace tabletop::runner {

void RateMeter::Open(Time start, Duration duration) {
  end_ = start + duration;
  duration_ = duration;
}

void RateMeter::OnEvent(Time now, const sim::Process& /*process*/, const Event& event) {
  if (const auto* lap = event.As<workloads::LapFinished>()) {
    benchmark_rate_ += lap->values_per_second;
  } else if (const auto* started = event.As<files::RepairStarted>()) {
    if (started->reason != files::CopyReason::kShortage) return;
    repair_.NoteStart(now);
    if (started->copies == 1) rescue_.NoteStart(now);
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    if (repaired->reason != files::CopyReason::kShortage) return;
    repair_.NoteEnd(now);
    if (repaired->copies == 1) rescue_.NoteEnd(now);
  }
}

void RateMeter::Finish(const history::Operation& operation) {
  const bool served = operation.purpose == history::Purpose::kLoad && operation.outcome == history::Outcome::kOk;
  if (served && Time(operation.end) <= end_) ++operations_;
}

void RateMeter::WriteTo(std::map<std::string, double>& figures) const {
  figures["throughput"] =
      benchmark_rate_ + (operations_ > 0 ? static_cast<double>(operations_) / Seconds(duration_) : 0);
  figures["repair_time"] = Seconds(repair_.length);
  figures["rescues"] = static_cast<double>(rescue_.copies);
  figures["rescue_time"] = Seconds(rescue_.length);
}

}  // namespace tabletop::runner
