#include "scenarios/checks/kinds.h"
#include "scenarios/history/events.h"

namespace tabletop::checks {
namespace {

// Each answer is one that its workload could have caused: a row is whole, its bytes are ones that were written, a scan
// is in order, and a sound request is not refused.
class Answers : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* wrong = event.As<history::WrongAnswer>())
      Fail("{} found that {}", process.full_name(), wrong->detail);
  }

  void Finish(const history::Operation& operation) override {
    if (operation.flaw.empty()) return;
    Fail("client {}'s {} of row {} went wrong: {}", operation.client, history::NameOf(operation.kind),
         Quote(operation.row), operation.flaw);
  }
};

}  // namespace

std::unique_ptr<Check> NewAnswers(Scene& scene) { return New<Answers>(scene); }

}  // namespace tabletop::checks
