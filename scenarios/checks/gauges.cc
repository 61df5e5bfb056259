#include "scenarios/checks/gauges.h"

#include <algorithm>

#include "engine/paxos/events.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/server/server.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// A spell of repair is over once no copy has started or finished for this long.
constexpr Duration kRepairLull = 1s;

}  // namespace

void Gauges::Observe(Time now, const sim::Process& process, const Event& event) {
  ObserveLeader(now, process, event);
  ObserveSessions(now, process, event);
  ObserveRepair(now, event);
}

void Gauges::ObserveLeader(Time now, const sim::Process& process, const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>(); struck != nullptr && leader_ != nullptr) {
    if (std::ranges::count(struck->machines, leader_->machine().index()) > 0) leader_struck_ = now;
  } else if (const auto* elected = event.As<paxos::LeaderElected>();
             elected != nullptr && elected->group == lock::kGroupName) {
    leader_ = &process;
    if (!failing_over_) failing_over_ = leader_struck_;
    leader_struck_.reset();
  }
}

void Gauges::ObserveSessions(Time now, const sim::Process& process, const Event& event) {
  if (const auto* held = event.As<lock::LeaseHeld>()) {
    sessions_[held->session] = {&process, process.starts(), now};
    most_sessions_ = std::max(most_sessions_, sessions_.size());
  } else if (const lock::SessionEnded* ended = scene_.session_ended) {
    const auto session = sessions_.extract(ended->session);
    if (!session || !ended->expired) return;
    const auto& [owner, run, renewed] = session.mapped();
    if (owner->running() && owner->starts() == run && scene_.troubles.SparedSince(*owner) <= renewed) ++sessions_lost_;
  }
}

void Gauges::ObserveRepair(Time now, const Event& event) {
  if (const auto* dead = event.As<files::ChunkserverDead>()) {
    fleet_changed_ |= dead_.insert(dead->address).second;
  } else if (const auto* back = event.As<files::ChunkserverBack>()) {
    fleet_changed_ |= dead_.erase(back->address) > 0;
  } else if (const auto* started = event.As<files::RepairStarted>()) {
    if (std::exchange(fleet_changed_, false)) FindEndangered();
    if (endangered_.erase(started->chunk) == 0 && !endangered_.empty()) ++out_of_turn_;
    copying_.insert(started->chunk);
    if (repair_began_ == kNever || now - repair_seen_ > kRepairLull) repair_began_ = now;
    repair_seen_ = now;
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    copying_.erase(repaired->chunk);
    repair_seen_ = now;
  }
}

// By the disks, and not by the master's own count.
void Gauges::FindEndangered() {
  endangered_.clear();
  for (const auto& [id, replicas] : FindReplicas(scene_.simulator)) {
    const auto chunk = scene_.census.chunks().find(id);
    if (chunk == scene_.census.chunks().end() || !chunk->second.sealed || chunk->second.replicas == 1) continue;
    const auto alive = [this](const Replica& replica) { return !dead_.contains(replica.holder->address()); };
    if (std::ranges::count_if(replicas, alive) == 1 && !copying_.contains(id)) endangered_.insert(id);
  }
  most_endangered_ = std::max(most_endangered_, endangered_.size());
}

// An operation that did not succeed counts for as long as its client waited.
void Gauges::Finish(const history::Operation& operation) {
  if (operation.purpose != history::Purpose::kLoad) return;
  const Time start(operation.start);
  const Duration latency = operation.end - operation.start;
  if (scene_.troubles.none_yet()) {
    healthy_.Add(latency);
  } else if (start >= repair_began_ && start - repair_seen_ <= kRepairLull) {
    during_repair_.Add(latency);
  }

  if (!failing_over_ || operation.outcome != history::Outcome::kOk || operation.IsRead()) return;
  if (operation.kind == history::Kind::kCompareAndSet && !operation.matched) return;
  failovers_.Add(Time(operation.end) - *std::exchange(failing_over_, std::nullopt));
}

std::vector<FigureMeasured> Gauges::Read() const {
  const double healthy = Seconds(healthy_.Percentile(99));
  return {{"failover", Seconds(failovers_.Percentile(50))},
          {"sessions", static_cast<double>(most_sessions_)},
          {"sessions_lost", static_cast<double>(sessions_lost_)},
          {"endangered", static_cast<double>(most_endangered_)},
          {"repairs_out_of_turn", static_cast<double>(out_of_turn_)},
          {"repair_slowdown", healthy > 0 ? Seconds(during_repair_.Percentile(99)) / healthy : 0}};
}

}  // namespace tabletop::checks
