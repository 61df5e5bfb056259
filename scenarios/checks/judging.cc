// The checks that a history::Judge makes.
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

class Judging : public Check {
 public:
  Judging(Scene& scene, std::unique_ptr<history::Judge> judge) : Check(scene), judge_(std::move(judge)) {}

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    judge_->OnEvent(now.time_since_epoch(), process.full_name(), event);
    Heed();
  }

  void Begin(const history::Operation& operation) override { judge_->Begin(operation); }

  void Finish(const history::Operation& operation) override {
    judge_->Finish(operation);
    Heed();
  }

  Task<std::string> Inspect(const Audit& /*audit*/) override {
    judge_->Conclude();
    Heed();
    co_return "";
  }

  void Heed() {
    if (!judge_->failure().empty() && !failed()) SetFailure(judge_->failure());
  }

  std::unique_ptr<history::Judge> judge_;
};

}  // namespace

std::unique_ptr<Check> NewJudging(Scene& scene, std::unique_ptr<history::Judge> judge) {
  return std::make_unique<Judging>(scene, std::move(judge));
}

}  // namespace tabletop::checks
