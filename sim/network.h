#pragma once

#include <deque>
#include <string>
#include <vector>

#include "sim/filters.h"
#include "sim/hardware.h"
#include "sim/scheduler.h"

namespace tabletop::sim {

class Machine;
class Process;

// A message as it leaves its sender, for filters to change.
struct Transit {
  const Process& from;
  const Process& to;
  std::string& bytes;
  bool dropped = false;
  Duration delay = 0s;         // On top of the link's own.
  Duration repeat_after = 0s;  // If positive, a second copy arrives this long after the first.
};

// Carries messages between processes. It keeps nothing for a pair of machines, so it grows only with what is in flight.
class Network {
 public:
  Network(uint64_t seed, const Hardware& hardware, Scheduler& scheduler);

  Filters<Transit>& filters() { return filters_; }

  void Send(Process& from, Process& to, std::string bytes);

 private:
  struct Parcel final : Scheduler::Job {
    explicit Parcel(Network& owner) : network(owner) {}
    void Run() override;

    Network& network;
    const Process* from = nullptr;
    Process* to = nullptr;
    std::string bytes;
  };

  Time Arrival(Process& from, Process& to, ByteCount size);
  Time PassSharedParts(Machine& from, Machine& to, ByteCount size);
  void Post(Time arrival, const Process& from, Process& to, std::string bytes);

  uint64_t seed_;
  const Hardware& hardware_;
  Scheduler& scheduler_;
  bool has_shared_parts_ = hardware_.cores > 0 || hardware_.uplink_bandwidth > 0;
  std::vector<Time> uplinks_;    // By rack: when each has finished with the messages so far.
  std::vector<Time> downlinks_;  // The same, in the other direction.
  Filters<Transit> filters_;
  std::deque<Parcel> parcels_;
  std::vector<Parcel*> idle_parcels_;
};

}  // namespace tabletop::sim
