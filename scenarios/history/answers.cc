#include <fmt/core.h>

#include "scenarios/history/events.h"
#include "scenarios/history/judge.h"

namespace tabletop::history {
namespace {

// Each answer is one that its workload could have caused: a row is whole, its bytes are ones that were written, a scan
// is in order, and a sound request is not refused.
class Answers : public Judge {
  void OnEvent(Duration now, std::string_view who, const Event& event) override {
    if (const auto* wrong = event.As<WrongAnswer>()) FailAt(now, fmt::format("{} found that {}", who, wrong->detail));
  }

  void Finish(const Operation& operation) override {
    if (operation.flaw.empty()) return;
    FailAt(operation.end, fmt::format("client {}'s {} of row {} went wrong: {}", operation.client,
                                      NameOf(operation.kind), Quote(operation.row), operation.flaw));
  }
};

}  // namespace

std::unique_ptr<Judge> NewAnswers() { return std::make_unique<Answers>(); }

}  // namespace tabletop::history
