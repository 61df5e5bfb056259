#pragma once

#include <algorithm>
#include <map>

#include "engine/runtime/scope.h"
#include "scenarios/workloads/venue.h"

namespace tabletop::real {

// Every guest runs on the director's loop, and shares its endpoint and clocks.
class OneLoopVenue : public workloads::Venue {
 public:
  OneLoopVenue(rpc::Endpoint& endpoint, uint64_t seed) : endpoint_(endpoint), seed_(seed) {}

  uint64_t seed() const override { return seed_; }
  rpc::Endpoint& endpoint() override { return endpoint_; }
  Duration Now() const override { return endpoint_.env().Now() - start_; }
  WallTime LatestClock() override { return latest_clock_ = std::max(latest_clock_, env().WallNow()); }

  void Launch(Guest& guest, const Posting& /*posting*/) override {
    runs_.try_emplace(&guest, env()).first->second.Spawn(guest.Run(endpoint_, {}));
  }
  void Kill(Guest& guest) override {
    runs_.erase(&guest);
    guest.OnEnd();
  }
  // Must come before the guests are destroyed.
  void Close() { runs_.clear(); }

 private:
  rpc::Endpoint& endpoint_;
  uint64_t seed_;
  Time start_ = endpoint_.env().Now();
  WallTime latest_clock_;
  std::map<Guest*, Scope> runs_;
};

}  // namespace tabletop::real
