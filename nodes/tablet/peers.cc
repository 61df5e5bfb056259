#include "nodes/tablet/peers.h"

#include <algorithm>

#include "nodes/client/upkeep_messages.h"

namespace tabletop::tablet {
namespace {

constexpr size_t kWitnesses = 2;

}  // namespace

Peers::Peers(rpc::Endpoint& endpoint, lock::Client& cell)
    : endpoint_(endpoint), env_(endpoint.env()), cell_(cell), service_(endpoint) {
  service_.Serve<client::ClockRequest>(
      [this](const auto&) -> absl::StatusOr<client::ClockRequest::Reply> { return {{env_.WallNow()}}; });
}

Task<absl::StatusOr<client::Servers>> Peers::List() {
  const Semaphore::Permit turn = co_await listing_.Acquire();
  if (!listed_at_ || env_.Now() > *listed_at_ + 1s) {
    listed_ = co_await client::ListServers(cell_);
    listed_at_ = env_.Now();
  }
  co_return listed_;
}

Task<absl::StatusOr<WallTime>> Peers::AgreedTime(Time since) {
  const Semaphore::Permit turn = co_await comparing_.Acquire();
  if (!compared_at_ || *compared_at_ < since) {
    const Time start = env_.Now();
    agreed_ = co_await CompareClocks();
    compared_at_ = start;
  }
  co_return agreed_;
}

// The witnesses are drawn afresh each time, so one whose clock is behind holds nothing back for long.
Task<absl::StatusOr<WallTime>> Peers::CompareClocks() {
  CO_ASSIGN_OR_RETURN(const client::Servers servers, co_await List());
  std::vector<client::Server> others;
  for (const auto& [id, server] : servers) {
    if (HostOf(server.address) != HostOf(env_.address())) others.push_back(server);
  }
  if (others.empty()) co_return std::min(env_.WallNow(), wall_at_start_ + (env_.Now() - started_));

  env_.random().Shuffle(others);
  others.resize(std::min(others.size(), kWitnesses));
  std::optional<WallTime> earliest;
  for (const client::Server& witness : others) {
    const auto clock = co_await endpoint_.Call(witness.address, client::ClockRequest{}, 500ms);
    if (clock.ok()) earliest = std::min(earliest.value_or(clock->now), clock->now);
  }
  if (!earliest) co_return absl::UnavailableError("no other machine would tell the time");
  co_return std::min(*earliest, env_.WallNow());
}

}  // namespace tabletop::tablet
