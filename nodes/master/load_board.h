#pragma once

#include <functional>
#include <map>
#include <set>

#include "engine/rpc/service.h"
#include "nodes/client/upkeep_messages.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

// What the tablet servers have last said of their load. It is all hints, which a new master collects afresh.
class LoadBoard {
 public:
  // `on_overload` is called when a server reports far more than its share.
  LoadBoard(rpc::Endpoint& endpoint, const Roster& roster, std::function<void()> on_overload);

  // Asks each server that it has not met for a report.
  void Canvass();
  // Forgets dead servers, whose reports are of use until their tablets have been placed.
  void Prune();

  client::TabletLoad Of(const client::Descriptor& tablet) const;
  // Remembers the tablet's rate while it changes hands, and until its next owner has had time to measure it.
  void Carry(const client::Descriptor& tablet);

 private:
  struct Carried {
    double rate = 0;
    Time until;
  };

  absl::StatusOr<Empty> OnReport(client::LoadReport report);
  Task<> AskForReport(Server server);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Roster& roster_;
  std::function<void()> on_overload_;
  std::set<ServerId> met_;
  std::map<ServerId, client::LoadReport> reports_;
  double total_rate_ = 0;  // Of reports_.
  bool may_hold_dead_ = false;
  std::map<client::TabletId, Carried> carried_;
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::master
