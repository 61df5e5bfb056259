#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/rpc/endpoint.h"

namespace tabletop::workloads {

// All that a Load knows of the world that it runs in, be that the simulator or one event loop among real processes.
class Venue {
 public:
  // One of the workloads' clients.
  class Guest {
   public:
    virtual ~Guest() = default;

    // One run of it. It serves no requests, so it may share `endpoint` with other guests and with the director.
    virtual Task<> Run(rpc::Endpoint& endpoint, Location location) = 0;
    // That run has finished or been destroyed. The venue may start another.
    virtual void OnEnd() = 0;
  };

  // Where a guest would like to run. A venue that has only one place pays no heed.
  struct Posting {
    std::string name;             // No other guest has it.
    std::optional<double> along;  // How far along the cluster's machines, in [0, 1). If none, on a machine of its own.
  };

  virtual ~Venue() = default;

  virtual uint64_t seed() const = 0;
  // The director's, which no fault reaches. Any guest may wake the coroutines of its Env.
  virtual rpc::Endpoint& endpoint() = 0;
  Env& env() { return endpoint().env(); }

  // True time. It is one clock for the director and all guests.
  virtual Duration Now() const = 0;
  // No wall clock, of a server or a guest, has yet shown a later time than this.
  virtual WallTime LatestClock() = 0;

  // `guest` must last for as long as anything runs.
  virtual void Launch(Guest& guest, const Posting& posting) = 0;
  // Destroys its run, if it has one, and calls OnEnd.
  virtual void Kill(Guest& guest) = 0;
};

}  // namespace tabletop::workloads
