#pragma once

#include <string>

#include "faults/chunk_ledger.h"
#include "faults/voter_ledger.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// Judges each piece of damage against the fault budget, within which the cluster promises to lose nothing.
class Ledger {
 public:
  explicit Ledger(sim::Simulator& simulator) : simulator_(simulator), chunks_(simulator) {}

  // Takes every event, in order.
  void Observe(const sim::Process& process, const Event& event);

  Risk AssessLoss(const Loss& loss) const;
  // Of making `machine`'s clock run faster by `drift`.
  static Risk AssessDrift(const sim::Machine& machine, double drift);

  // Whether damage that carries `risk` goes ahead, as it always does unless `keep_budget`.
  bool Admit(const Risk& risk, bool keep_budget);
  // Comes just before each admitted loss.
  void Record(const Loss& loss);

  uint64_t skipped() const { return skipped_; }
  const std::string& excess() const { return excess_; }

 private:
  sim::Simulator& simulator_;
  VoterLedger voters_;
  ChunkLedger chunks_;
  uint64_t skipped_ = 0;
  std::string excess_;
};

}  // namespace tabletop::faults
