#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/rpc/service.h"
#include "nodes/client/upkeep_messages.h"
#include "nodes/tablet/context.h"

namespace tabletop::tablet {

// Tells the master how busy this server's tablets are, but only when that has changed.
class LoadReporter {
 public:
  using Loads = std::vector<client::TabletLoad>;

  // `appraise` gives the load of every tablet that is served, by id.
  LoadReporter(rpc::Endpoint& endpoint, const Context& context, std::function<Loads()> appraise);

  // Call it when a tablet has come or gone.
  void LookSoon() { look_.Raise(); }

 private:
  Task<> Run();
  Task<bool> Report(Loads loads);

  const Context& context_;
  Env& env_;
  std::function<Loads()> appraise_;
  std::optional<Loads> told_ = Loads();  // What the master believes, if that is known.
  uint64_t sequence_ = 0;
  Flag look_{env_};
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::tablet
