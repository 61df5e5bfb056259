#include "sim/network.h"

#include <algorithm>

#include "sim/machine.h"

namespace tabletop::sim {
namespace {

Duration LatencyBetween(const Machine& from, const Machine& to, const Hardware& hardware) {
  if (&from == &to) return hardware.loopback_latency;
  if (from.kind() != Machine::Kind::kCluster || to.kind() != Machine::Kind::kCluster) return hardware.outside_latency;
  return from.location().rack == to.location().rack ? hardware.rack_latency : hardware.cluster_latency;
}

}  // namespace

Network::Network(uint64_t seed, const Hardware& hardware, Scheduler& scheduler)
    : seed_(Checksum("network", seed)), hardware_(hardware), scheduler_(scheduler) {}

void Network::Send(Process& from, Process& to, std::string bytes) {
  Transit transit{from, to, bytes};
  if (from.machine().kind() != Machine::Kind::kDirector && to.machine().kind() != Machine::Kind::kDirector) {
    filters_.Apply(transit);
  }
  if (transit.dropped) return;
  const Time arrival = Arrival(from, to, bytes.size()) + transit.delay;
  if (transit.repeat_after > 0s) Post(arrival + transit.repeat_after, from, to, bytes);
  Post(arrival, from, to, std::move(bytes));
}

Time Network::Arrival(Process& from, Process& to, ByteCount size) {
  const Time now = scheduler_.now();
  // A link's stream is indexed by time. It needs no state, and no other link's traffic disturbs it.
  Random link(Mix(Mix(seed_ + from.address().value, to.address().value), now.time_since_epoch().count()));
  const Duration latency = hardware_.Jittered(LatencyBetween(from.machine(), to.machine(), hardware_), link);
  const Time passed = has_shared_parts_ ? PassSharedParts(from.machine(), to.machine(), size) : now;
  if (&from.machine() == &to.machine()) return passed + latency;

  const Duration transfer = TransferTime(size, hardware_.link_bandwidth);
  const auto occupy = [&](Time& busy_until) { return busy_until = std::max(busy_until, now) + transfer; };
  const Time carried =
      std::max(occupy(from.machine().port().sending_until), occupy(to.machine().port().receiving_until));
  return std::max(passed, carried) + latency;
}

// When the cores at either end, and the uplinks between them, have all done with a message. They work on it side by
// side, as its packets flow through. The machines that are in no rack share one switch.
Time Network::PassSharedParts(Machine& from, Machine& to, ByteCount size) {
  const Time now = scheduler_.now();
  Time passed = now;
  if (hardware_.cores > 0) {
    const Duration work = hardware_.message_cpu_time + TransferTime(size, hardware_.message_bandwidth);
    for (Machine* end : {&from, &to}) passed = std::max(passed, end->processor().Enqueue(work, now));
  }
  if (hardware_.uplink_bandwidth > 0 && from.location().rack != to.location().rack) {
    const auto cross = [&](std::vector<Time>& links, size_t rack) {
      if (rack >= links.size()) links.resize(rack + 1);
      return links[rack] = std::max(links[rack], now) + TransferTime(size, hardware_.uplink_bandwidth);
    };
    passed = std::max({passed, cross(uplinks_, from.location().rack), cross(downlinks_, to.location().rack)});
  }
  return passed;
}

void Network::Post(Time arrival, const Process& from, Process& to, std::string bytes) {
  if (idle_parcels_.empty()) idle_parcels_.push_back(&parcels_.emplace_back(*this));
  Parcel& parcel = *idle_parcels_.back();
  idle_parcels_.pop_back();
  parcel.from = &from;
  parcel.to = &to;
  parcel.bytes = std::move(bytes);
  scheduler_.Add(arrival, parcel);
}

void Network::Parcel::Run() {
  to->Receive(*from, std::move(bytes));
  network.idle_parcels_.push_back(this);
}

}  // namespace tabletop::sim
