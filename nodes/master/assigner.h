#pragma once

#include <array>
#include <map>
#include <vector>

#include "engine/rpc/service.h"
#include "nodes/client/catalog.h"
#include "nodes/master/balance.h"
#include "nodes/master/fence.h"
#include "nodes/master/load_board.h"
#include "nodes/master/roster.h"
#include "nodes/master/settings.h"
#include "nodes/master/table_roll.h"

namespace tabletop::master {

// Keeps every tablet on a live server, and the servers evenly loaded. It reads the descriptors, and mends what it
// finds: it has no state that a successor needs, and each step is a conditional change, so a deposed master that
// carries on does no harm.
class Assigner {
 public:
  Assigner(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, const Settings& settings);

  // Finds an owner for a tablet that has just been added, without waiting for a survey.
  void Adopt(client::Descriptor tablet);
  // Tell this of each drop. The tablets of the tables that it calls dropped are unloaded and retired.
  TableRoll& table_roll() { return tables_; }
  const Roster& roster() const { return roster_; }

 private:
  using Descriptor = client::Descriptor;

  // Each level has workers of its own, since recovering one waits on the level above.
  struct Lane {
    Lane(Loop& loop, int64_t size) : stale(loop), workers(loop, size) {}
    Flag stale;
    Semaphore workers;
  };

  struct Case {
    bool troubled = false;  // Its last owner could not open it.
  };

  Lane& LaneOf(client::Level level) { return lanes_[static_cast<size_t>(level)]; }
  Task<> Tend(client::Level level);
  // Gives how many tablets it read.
  Task<absl::StatusOr<int64_t>> Survey(client::Level level);
  void Inspect(Descriptor tablet, std::vector<Descriptor>& movable);
  Task<> Pursue(Descriptor tablet, Task<absl::Status> work, client::TabletId partner = {});

  Task<> HeedOverloads();
  Task<> Rebalance(client::Level level, std::vector<Descriptor> movable);
  Task<std::vector<Descriptor>> StartMerges(std::vector<Descriptor> tablets, Scope& work);
  Task<> StartMoves(client::Level level, std::vector<Descriptor> tablets, Scope& work);
  bool IsFree(const Descriptor& tablet) const;
  Balance::Candidate CandidateOf(const Descriptor& tablet) const;
  void Book(const Descriptor& tablet, ServerId to);

  Task<absl::Status> Recover(Descriptor tablet);
  Task<absl::Status> Move(Descriptor tablet, Server to);
  Task<absl::Status> Join(Descriptor left, Descriptor right);
  Task<absl::Status> Discard(Descriptor tablet);

  Task<absl::StatusOr<Descriptor>> Unload(const Descriptor& tablet);
  Task<absl::Status> Retire(Descriptor tablet);
  Task<absl::Status> Place(Descriptor tablet);
  Task<absl::Status> Assign(Descriptor tablet, Server to);
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> Ask(Server server, const Request& request);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Settings& settings_;
  TableRoll tables_;
  Duration request_timeout_;
  client::Catalog catalog_;
  Roster roster_;
  Fencer fencer_;
  Balance balance_{roster_.servers()};
  Flag overloaded_{env_};
  LoadBoard loads_{endpoint_, roster_, [this] { overloaded_.Raise(); }};
  std::array<Lane, client::kLevels.size()> lanes_;
  std::map<client::TabletId, Case> in_hand_;
  std::array<Scope, client::kLevels.size()> rebalancing_{Scope(env_), Scope(env_), Scope(env_)};
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::master
