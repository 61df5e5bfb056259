#include "faults/ledger.h"

#include <fmt/core.h>

#include <cmath>

#include "faults/events.h"

namespace tabletop::faults {

void Ledger::Observe(const sim::Process& process, const Event& event) {
  voters_.Observe(process, event);
  chunks_.Observe(process, event);
}

Risk Ledger::AssessLoss(const Loss& loss) const {
  Risk risk = voters_.Assess(loss);
  if (risk.level != Risk::Level::kBeyond) risk.Include(chunks_.Assess(loss));
  return risk;
}

Risk Ledger::AssessDrift(const sim::Machine& machine, double drift) {
  constexpr double kMostDrift = 0.01 + 1e-10;  // So that rounding does not put exactly 1% beyond it.
  const double total = machine.clock().drift() + drift;
  if (std::abs(total) > kMostDrift) {
    return {Risk::Level::kBeyond, fmt::format("the clock of {} is off by {:.3g}%", machine.name(), 100 * total)};
  }
  // Drifts of opposite signs are lifted one at a time, so they must not be let to hide each other.
  return {machine.clock().drift() * drift < 0 ? Risk::Level::kLatent : Risk::Level::kNone};
}

bool Ledger::Admit(const Risk& risk, bool keep_budget) {
  if (keep_budget && risk.level != Risk::Level::kNone) {
    ++skipped_;
    return false;
  }
  if (risk.level == Risk::Level::kBeyond && excess_.empty()) {
    excess_ = risk.reason;
    simulator_.director().env().Emit(BudgetExceeded{excess_});
  }
  return true;
}

void Ledger::Record(const Loss& loss) {
  voters_.Record(loss);
  chunks_.Record(loss);
}

}  // namespace tabletop::faults
