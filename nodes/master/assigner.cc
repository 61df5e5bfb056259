#include "nodes/master/assigner.h"

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"

namespace tabletop::master {

using client::Level;
using client::LevelOf;

Assigner::Assigner(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, const Settings& settings)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      settings_(settings),
      tables_(client.cell(), [this] { LaneOf(Level::kUser).stale.Raise(); }),
      request_timeout_(client.settings().request_timeout),
      catalog_(client),
      roster_(client.cell()),
      fencer_(client.cell(), files),
      lanes_{{{env_, settings.recovery_workers}, {env_, settings.recovery_workers}, {env_, settings.recovery_workers}}},
      service_(endpoint) {
  service_.Serve<client::TabletReleased>(
      [this](const auto& released) { LaneOf(LevelOf(released.table)).stale.Raise(); });
  scope_.Spawn(roster_.Follow([this] { Resurvey(); }));
  for (const Level level : client::kLevels) scope_.Spawn(Tend(level));
}

void Assigner::Resurvey() {
  for (Lane& lane : lanes_) lane.stale.Raise();
}

Task<> Assigner::Tend(Level level) {
  Flag& stale = LaneOf(level).stale;
  for (co_await stale.Raised();; co_await stale.Raised(env_.Now() + settings_.survey_period)) {
    stale.Lower();
    Backoff backoff(env_, 10ms, 500ms);
    while (!(co_await Survey(level)).ok()) co_await backoff.Pause();
    co_await env_.Sleep(10ms);  // Servers die in crowds; one survey can serve many.
  }
}

Task<absl::Status> Assigner::Survey(Level level) {
  Balance::Counts counts;
  std::vector<Descriptor> movable;
  CO_RETURN_IF_ERROR(co_await catalog_.ForEach(level, [&](Descriptor tablet) {
    ++counts[tablet.owner.id];
    Inspect(std::move(tablet), movable);
  }));
  if (counts.empty() && level == Level::kMetadata) co_return absl::UnavailableError("METADATA is still being created");
  // While anything is being decided, the survey has missed some of it. A troubled tablet may be in hand for ever.
  Scope& rebalancing = rebalancing_[static_cast<size_t>(level)];
  if (rebalancing.running() == 0 &&
      std::ranges::all_of(in_hand_, [](const auto& held) { return held.second.troubled; })) {
    balance_.Reset(level, std::move(counts));
    if (settings_.concurrent_moves > 0) rebalancing.Spawn(Rebalance(level, std::move(movable)));
  }
  co_return absl::OkStatus();
}

void Assigner::Inspect(Descriptor tablet, std::vector<Descriptor>& movable) {
  if (in_hand_.contains(tablet.id)) return;
  if (!tablet.claimed || !roster_.Has(tablet.owner.id)) {
    scope_.Spawn(Pursue(tablet, Recover(tablet)));
  } else if (tablet.split_off) {
    return;
  } else if (tables_.IsDropped(tablet)) {
    scope_.Spawn(Pursue(tablet, Discard(tablet)));
  } else {
    movable.push_back(std::move(tablet));
  }
}

Task<> Assigner::Rebalance(Level level, std::vector<Descriptor> movable) {
  env_.random().Shuffle(movable);
  Scope moves(env_);
  std::optional<Server> to;
  int64_t whims = settings_.concurrent_moves;
  for (const Descriptor& tablet : movable) {
    if (!to) to = balance_.Emptiest(roster_.servers(), env_.Now(), env_.random());
    if (!to || in_hand_.contains(tablet.id) || !roster_.Has(tablet.owner.id)) continue;
    const bool worthwhile = level == Level::kUser && balance_.Improves(tablet.owner.id, to->id, env_.Now());
    if (!worthwhile && !(Nudged<"master.move-for-no-reason">() && whims-- > 0)) continue;
    moves.Spawn(Pursue(tablet, Move(tablet, *std::exchange(to, std::nullopt))));
    co_await moves.Join(settings_.concurrent_moves - 1);
  }
  co_await moves.Join();
}

// Whatever goes wrong, the cure is the same: read the descriptor again, and start from what it says.
Task<> Assigner::Pursue(Descriptor tablet, Task<absl::Status> work) {
  in_hand_[tablet.id] = {.troubled = !tablet.trouble.empty()};
  const absl::Status status = co_await work;
  if (!status.ok()) co_await env_.Sleep(absl::IsAborted(status) ? 10ms : 100ms);
  in_hand_.erase(tablet.id);
  if (!status.ok()) LaneOf(LevelOf(tablet.table)).stale.Raise();
}

// Finds an owner for a tablet that has none, or whose owner is dead or never took it up.
Task<absl::Status> Assigner::Recover(Descriptor tablet) {
  const Level level = LevelOf(tablet.table);
  if (!tablet.trouble.empty()) co_await env_.Sleep(1s);  // Its files may take a while to come back.
  const Level lane = Planted<"recovery-starves-metadata">() ? Level::kUser : level;
  const Semaphore::Permit worker = co_await LaneOf(lane).workers.Acquire();

  // An owner that has not claimed the tablet needs no fence: the new epoch voids its claim.
  if (tablet.claimed) {
    CO_RETURN_IF_ERROR(co_await fencer_.ConfirmDead(tablet.owner.id));
    CO_RETURN_IF_ERROR(co_await fencer_.Fence(client::LogOf(tablet.owner.id, tablet.table)));
  }
  if (tablet.split_off) {
    Probe<"master.split-rolled-forward">(env_);
    CO_RETURN_IF_ERROR(co_await catalog_.FinishSplit(tablet));
    LaneOf(level).stale.Raise();
  }
  if (tables_.IsDropped(tablet)) co_return co_await Retire(std::move(tablet));
  const std::optional<Server> to = balance_.Emptiest(roster_.servers(), env_.Now(), env_.random());
  if (!to) co_return absl::UnavailableError("there are no tablet servers");
  balance_.Add(level, to->id, +1);
  co_return co_await Assign(std::move(tablet), *to);
}

Task<absl::Status> Assigner::Move(Descriptor tablet, Server to) {
  const Server from = tablet.owner;
  env_.Emit(client::MoveStarted{tablet.id, from});
  balance_.Add(LevelOf(tablet.table), from.id, -1);
  balance_.Add(LevelOf(tablet.table), to.id, +1);

  absl::StatusOr<Descriptor> unloaded = co_await Ask(from, client::UnloadRequest{tablet.id, tablet.epoch});
  if (!unloaded.ok()) {
    // That says nothing of whether the server still has the tablet, or what is in its log. Only the descriptor can.
    Probe<"master.unload-inconclusive">(env_);
    if (absl::IsDeadlineExceeded(unloaded.status()) && Planted<"reassign-before-close">()) {
      CO_RETURN_IF_ERROR(co_await fencer_.Fence(client::LogOf(from.id, tablet.table)));
      unloaded = co_await catalog_.Read(tablet.table, tablet.range.end);
    }
    if (absl::IsUnavailable(unloaded.status()) && Planted<"assign-before-log-recovery">()) {
      unloaded = tablet, unloaded->redo.clear();
    }
  }
  CO_RETURN_IF_ERROR(unloaded.status());
  co_return co_await Assign(*std::move(unloaded), to);
}

Task<absl::Status> Assigner::Discard(Descriptor tablet) {
  const Semaphore::Permit worker = co_await LaneOf(Level::kUser).workers.Acquire();
  CO_ASSIGN_OR_RETURN(tablet, co_await Ask(tablet.owner, client::UnloadRequest{tablet.id, tablet.epoch}));
  co_return co_await Retire(std::move(tablet));
}

Task<absl::Status> Assigner::Retire(Descriptor tablet) {
  if (!co_await catalog_.Retire(tablet.table, tablet.row())) co_return absl::AbortedError("the tablet has changed");
  env_.Emit(client::TabletRetired{tablet.table, tablet.id});
  co_return absl::OkStatus();
}

Task<absl::Status> Assigner::Assign(Descriptor tablet, Server to) {
  tablet.epoch = tablet.epoch.Next();
  tablet.owner = to;
  tablet.claimed = false;
  CO_RETURN_IF_ERROR(co_await catalog_.Update(tablet));
  env_.Emit(client::TabletAssigned{tablet.table, tablet.id, tablet.epoch, to});

  CO_RETURN_IF_ERROR((co_await Ask(to, client::LoadRequest{std::move(tablet), env_.address()})).status());
  // A survey that saw this server die meanwhile passed over the tablet, as it was in hand.
  if (!roster_.Has(to.id)) co_return absl::AbortedError("the new owner has died already");
  co_return absl::OkStatus();
}

// Repeats an unanswered request a few times, while the server lives.
template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> Assigner::Ask(Server server, const Request& request) {
  const Time deadline = env_.Now() + std::max<Duration>(1s, 3 * request_timeout_);
  for (;;) {
    auto reply = co_await endpoint_.Call(server.address, request, request_timeout_);
    if (reply.ok() || absl::IsAborted(reply.status())) co_return reply;
    if (!absl::IsDeadlineExceeded(reply.status()) || !roster_.Has(server.id) || env_.Now() >= deadline) {
      balance_.Shun(server.id, env_.Now(), env_.Now() + 10s);
      co_return reply;
    }
  }
}

}  // namespace tabletop::master
