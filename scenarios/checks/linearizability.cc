#include "scenarios/checks/kinds.h"
#include "scenarios/history/checker.h"

namespace tabletop::checks {
namespace {

// Each row's operations took effect one at a time, each at some moment between its start and its end.
class Linearizability : public Check {
 public:
  using Check::Check;

 private:
  void Begin(const history::Operation& operation) override { checker_.Begin(operation); }

  void Finish(const history::Operation& operation) override {
    checker_.Finish(operation);
    if (!checker_.verdict().linearizable() && !failed()) SetFailure(checker_.verdict().Explain());
  }

  Task<std::string> Inspect(const Audit& /*audit*/) override {
    if (const history::Verdict& verdict = checker_.Conclude(); !verdict.linearizable()) SetFailure(verdict.Explain());
    co_return "";
  }

  history::Checker checker_;
};

}  // namespace

std::unique_ptr<Check> NewLinearizability(Scene& scene) { return New<Linearizability>(scene); }

}  // namespace tabletop::checks
