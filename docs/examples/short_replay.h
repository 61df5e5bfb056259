#pragma once

#include "nodes/client/events.h"
#include "scenarios/checks/check.h"

namespace tabletop::checks {

// No tablet has a long log to replay after its server dies.
class ShortReplay : public Check {
 public:
  using Check::Check;

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    const auto* serving = event.As<client::TabletServing>();
    if (serving != nullptr && serving->replayed > kMostRecords) {
      Fail("{} replayed {} records for one tablet", process.full_name(), serving->replayed);
    }
  }

 private:
  static constexpr uint64_t kMostRecords = 200;
};

}  // namespace tabletop::checks
