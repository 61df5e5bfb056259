#include "scenarios/history/checker.h"
#include "scenarios/history/judge.h"

namespace tabletop::history {
namespace {

// Each row's operations took effect one at a time, each at some moment between its start and its end.
class Linearizability : public Judge {
  void Begin(const Operation& operation) override { checker_.Begin(operation); }

  void Finish(const Operation& operation) override {
    checker_.Finish(operation);
    Heed(checker_.verdict());
  }

  void Conclude() override { Heed(checker_.Conclude()); }

  void Heed(const Verdict& verdict) {
    if (!verdict.linearizable() && failure().empty()) Fail(verdict.Explain());
  }

  Checker checker_;
};

}  // namespace

std::unique_ptr<Judge> NewLinearizability() { return std::make_unique<Linearizability>(); }

}  // namespace tabletop::history
