#include "nodes/master/assigner.h"

#include <algorithm>
#include <set>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/master/merge.h"

namespace tabletop::master {

using client::Level;
using client::LevelOf;

constexpr Duration kShunTime = 10s;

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
  service_.Serve<client::TabletReleased>([this](const auto& released) {
    if (released.stopping) balance_.Shun(released.stopping, env_.Now(), env_.Now() + kShunTime);
    LaneOf(LevelOf(released.table)).stale.Raise();
  });
  scope_.Spawn(roster_.Follow([this] {
    balance_.IndexServers();
    loads_.Canvass();
    for (Lane& lane : lanes_) lane.stale.Raise();
  }));
  scope_.Spawn(HeedOverloads());
  for (const Level level : client::kLevels) scope_.Spawn(Tend(level));
}

void Assigner::Adopt(Descriptor tablet) {
  if (!in_hand_.contains(tablet.id)) scope_.Spawn(Pursue(tablet, Recover(tablet)));
}

Task<> Assigner::Tend(Level level) {
  Flag& stale = LaneOf(level).stale;
  for (co_await stale.Raised();; co_await stale.Raised(env_.Now() + settings_.survey_period)) {
    stale.Lower();
    absl::StatusOr<int64_t> tablets = co_await Survey(level);
    for (Backoff backoff(env_, 10ms, 500ms); !tablets.ok(); tablets = co_await Survey(level)) co_await backoff.Pause();
    // Servers die in crowds, and one survey can serve many. However large, surveys take a small share of the time.
    co_await env_.Sleep(10ms + *tablets * 50us);
  }
}

Task<absl::StatusOr<int64_t>> Assigner::Survey(Level level) {
  int64_t tablets = 0;
  Balance::Burdens burdens;
  std::vector<Descriptor> movable;
  CO_RETURN_IF_ERROR(co_await catalog_.ForEach(level, [&](Descriptor tablet) {
    ++tablets;
    burdens[tablet.owner.id] += {1, loads_.Of(tablet).rate};
    Inspect(std::move(tablet), movable);
  }));
  if (tablets == 0 && level == Level::kMetadata) co_return absl::UnavailableError("METADATA is still being created");
  // While anything is being decided, the survey has missed some of it. A troubled tablet may be in hand for ever.
  Scope& rebalancing = rebalancing_[static_cast<size_t>(level)];
  if (rebalancing.running() == 0 &&
      std::ranges::all_of(in_hand_, [](const auto& held) { return held.second.troubled; })) {
    balance_.Reset(level, std::move(burdens));
    if (level == Level::kUser) loads_.Prune();
    if (settings_.concurrent_moves > 0) rebalancing.Spawn(Rebalance(level, std::move(movable)));
  }
  co_return tablets;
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

// Whatever goes wrong, the cure is the same: read the descriptor again, and start from what it says.
Task<> Assigner::Pursue(Descriptor tablet, Task<absl::Status> work, client::TabletId partner) {
  in_hand_[tablet.id] = {.troubled = !tablet.trouble.empty()};
  if (partner) in_hand_[partner] = {};
  const absl::Status status = co_await work;
  if (!status.ok()) co_await env_.Sleep(absl::IsAborted(status) ? 10ms : 100ms);
  in_hand_.erase(tablet.id);
  in_hand_.erase(partner);
  if (!status.ok()) LaneOf(LevelOf(tablet.table)).stale.Raise();
}

Task<> Assigner::HeedOverloads() {
  for (;; co_await env_.Sleep(settings_.balance_period)) {
    co_await overloaded_.Raised();
    overloaded_.Lower();
    LaneOf(Level::kUser).stale.Raise();
  }
}

Task<> Assigner::Rebalance(Level level, std::vector<Descriptor> movable) {
  Scope work(env_);
  co_await StartMoves(level, co_await StartMerges(std::move(movable), work), work);
  co_await work.Join();
}

// `tablets` are in order. Gives those that it has left alone.
Task<std::vector<client::Descriptor>> Assigner::StartMerges(std::vector<Descriptor> tablets, Scope& work) {
  const auto willing = [this](const Descriptor& tablet) { return loads_.Of(tablet).wish == client::Wish::kMerge; };
  int64_t whims = 1;
  std::vector<Descriptor> rest;
  for (Descriptor& right : tablets) {
    const Descriptor* left = rest.empty() ? nullptr : &rest.back();
    const bool neighbours = left != nullptr && left->table == right.table && left->range.end == right.range.start &&
                            IsFree(*left) && IsFree(right);
    if (neighbours && ((willing(*left) && willing(right)) || (Nudged<"master.merge-for-no-reason">() && whims-- > 0))) {
      work.Spawn(Pursue(right, Join(*left, right), left->id));
      rest.pop_back();
      co_await work.Join(settings_.concurrent_moves - 1);
    } else {
      rest.push_back(std::move(right));
    }
  }
  co_return rest;
}

// The busiest go first, so that the fewest need go. One that a move would not help may be split, for a later round.
Task<> Assigner::StartMoves(Level level, std::vector<Descriptor> tablets, Scope& work) {
  const uint64_t salt = env_.random().Next();
  std::map<std::pair<double, uint64_t>, const Descriptor*, std::greater<>> by_rate;
  for (const Descriptor& tablet : tablets) by_rate[{loads_.Of(tablet).rate, Mix(salt, tablet.id.value)}] = &tablet;
  std::set<ServerId> few_enough;  // They have no cold tablet to spare.
  int64_t whims = settings_.concurrent_moves;
  for (const auto& [rank, ranked] : by_rate) {
    const Descriptor& tablet = *ranked;
    if (!IsFree(tablet)) continue;
    Balance::Candidate candidate = CandidateOf(tablet);
    candidate.served = true;
    const bool whim = Nudged<"master.move-for-no-reason">() && whims-- > 0;
    if (!whim && (level != Level::kUser || (candidate.cold() && few_enough.contains(tablet.owner.id)))) continue;
    if (!whim && !balance_.HasSurplus(tablet.owner.id)) continue;

    const Server to = *balance_.Choose(candidate, env_.Now(), env_.random());
    if (whim || balance_.Improves(candidate, tablet.owner.id, to.id, env_.Now())) {
      work.Spawn(Pursue(tablet, Move(tablet, to)));
      co_await work.Join(settings_.concurrent_moves - 1);
    } else if (candidate.cold()) {
      few_enough.insert(tablet.owner.id);
    } else if (loads_.Of(tablet).wish == client::Wish::kSplit && balance_.CallsForSplit(candidate, tablet.owner.id)) {
      endpoint_.Tell(tablet.owner.address, client::SplitHint{tablet.id});
    }
  }
}

bool Assigner::IsFree(const Descriptor& tablet) const {
  return !in_hand_.contains(tablet.id) && roster_.Has(tablet.owner.id);
}

Balance::Candidate Assigner::CandidateOf(const Descriptor& tablet) const {
  const bool replays = !tablet.redo.empty() && !roster_.Has(tablet.redo.front().log.server);
  return {loads_.Of(tablet).rate, replays, tablet.homes};
}

// Counts the tablet as `to`'s from now on.
void Assigner::Book(const Descriptor& tablet, ServerId to) {
  const Balance::Candidate candidate = CandidateOf(tablet);
  loads_.Carry(tablet);
  balance_.Add(LevelOf(tablet.table), tablet.owner.id, {-1, -candidate.rate});
  balance_.Add(LevelOf(tablet.table), to, {1, candidate.rate, candidate.replays ? 1 : 0});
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
  CO_RETURN_IF_ERROR(co_await SettleMerge(catalog_, tablet));
  co_return co_await (tables_.IsDropped(tablet) ? Retire(std::move(tablet)) : Place(std::move(tablet)));
}

Task<absl::Status> Assigner::Move(Descriptor tablet, Server to) {
  const Server from = tablet.owner;
  env_.Emit(client::MoveStarted{tablet.id, from});
  Book(tablet, to.id);

  absl::StatusOr<Descriptor> unloaded = co_await Unload(tablet);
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

Task<absl::Status> Assigner::Join(Descriptor left, Descriptor right) {
  env_.Emit(client::MergeStarted{right.id, left.id});
  Book(left, {});
  Book(right, {});
  absl::StatusOr<Descriptor> unloaded_left;
  absl::StatusOr<Descriptor> unloaded_right;
  Scope unloading(env_);
  unloading.Spawn(Into(unloaded_left, Unload(left)));
  unloading.Spawn(Into(unloaded_right, Unload(right)));
  co_await unloading.Join();
  CO_RETURN_IF_ERROR(unloaded_left.status());
  CO_RETURN_IF_ERROR(unloaded_right.status());

  CO_ASSIGN_OR_RETURN(Descriptor merged,
                      co_await Merge(catalog_, *std::move(unloaded_left), *std::move(unloaded_right)));
  co_return co_await Place(std::move(merged));
}

Task<absl::Status> Assigner::Discard(Descriptor tablet) {
  const Semaphore::Permit worker = co_await LaneOf(Level::kUser).workers.Acquire();
  CO_ASSIGN_OR_RETURN(tablet, co_await Unload(tablet));
  co_return co_await Retire(std::move(tablet));
}

Task<absl::StatusOr<client::Descriptor>> Assigner::Unload(const Descriptor& tablet) {
  co_return co_await Ask(tablet.owner, client::UnloadRequest{tablet.id, tablet.epoch});
}

Task<absl::Status> Assigner::Retire(Descriptor tablet) {
  if (!co_await catalog_.Retire(tablet.table, tablet.row())) co_return absl::AbortedError("the tablet has changed");
  env_.Emit(client::TabletRetired{tablet.table, tablet.id});
  co_return absl::OkStatus();
}

Task<absl::Status> Assigner::Place(Descriptor tablet) {
  const std::optional<Server> to = balance_.Choose(CandidateOf(tablet), env_.Now(), env_.random());
  if (!to) co_return absl::UnavailableError("there are no tablet servers");
  Book(tablet, to->id);
  co_return co_await Assign(std::move(tablet), *to);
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
      balance_.Shun(server.id, env_.Now(), env_.Now() + kShunTime);
      co_return reply;
    }
  }
}

}  // namespace tabletop::master
