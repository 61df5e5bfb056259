// Faults of messages and names.
#include <algorithm>
#include <array>

#include "faults/blow.h"
#include "faults/draws.h"
#include "faults/kind.h"

namespace tabletop::faults {
namespace {

constexpr std::array<std::string_view, 3> kDirections = {"both", "in", "out"};

std::vector<Setting> MessageRateKey(Fault& fault) { return {{"rate", Bounded{&fault.rate, 0, 1}}}; }

bool LeavesMachine(const sim::Transit& transit) { return &transit.from.machine() != &transit.to.machine(); }

bool UsesStruckLink(const Blow& blow, const sim::Transit& transit) {
  return LeavesMachine(transit) && (blow.Hits(transit.from) || blow.Hits(transit.to));
}

void Partition(Blow& blow) {
  const auto is_peer = [&blow](const sim::Process& process) {
    if (!blow.fault().peer.terms.empty()) return std::ranges::binary_search(blow.peers(), process.machine().index());
    return process.machine().kind() == sim::Machine::Kind::kCluster && !blow.Hits(process);
  };
  const bool inward = blow.fault().direction != "out";
  const bool outward = blow.fault().direction != "in";
  blow.FilterMessages([=, &blow](sim::Transit& transit) {
    transit.dropped |= LeavesMachine(transit) && ((outward && blow.Hits(transit.from) && is_peer(transit.to)) ||
                                                  (inward && blow.Hits(transit.to) && is_peer(transit.from)));
  });
}

void RandomizePartition(Fault& fault, Random& random) {
  fault.direction = random.Chance(0.5) ? kDirections.front() : random.Pick(kDirections);
  const bool leaves_a_rest = fault.roll || !fault.target.Has(Target::Form::kAll);
  if (leaves_a_rest && random.Chance(0.5)) return;
  fault.peer = *Target::Parse(random.Pick(std::array{"all", "all, clients", "clients", "machines:50%", "rack:random",
                                                     "role:master", "role:lock-leader", "role:file-leader"}));
}

void LosePackets(Blow& blow) {
  blow.FilterMessages([&blow](sim::Transit& transit) {
    if (!UsesStruckLink(blow, transit)) return;
    Random& random = blow.random();
    if (random.Chance(blow.fault().rate)) {
      transit.dropped = true;
    } else if (random.Chance(blow.fault().rate / 2)) {
      transit.repeat_after = DrawMagnitude(random, 10us, 10s);
    }
  });
}

void DelayPackets(Blow& blow) {
  blow.FilterMessages([&blow, delay = blow.fault().delay](sim::Transit& transit) {
    if (UsesStruckLink(blow, transit)) transit.delay += blow.random().Between(delay / 2, delay + delay / 2);
  });
}

void FlipBits(Blow& blow) {
  blow.FilterMessages([&blow](sim::Transit& transit) {
    if (!blow.Hits(transit.from) || transit.bytes.empty() || !blow.random().Chance(blow.fault().rate)) return;
    const uint64_t bit = blow.random().Below(8 * transit.bytes.size());
    transit.bytes[bit / 8] ^= 1 << bit % 8;
  });
}

}  // namespace

extern const Kind kPartition = {
    .name = "partition",
    .summary = "machines are cut off from the rest of the cluster, or from `peer` alone",
    .keys =
        [](Fault& fault) {
          return std::vector<Setting>{
              {"direction", Choice{&fault.direction, {kDirections.begin(), kDirections.end()}}}};
        },
    .preset = {"direction", "both"},
    .randomize = RandomizePartition,
    .inflict = Partition,
    .has_peer = true,
};

extern const Kind kPacketLoss = {
    .name = "packet-loss",
    .summary = "messages to and from the machines are dropped, and some are repeated",
    .keys = MessageRateKey,
    .preset = {"rate", "0.1"},
    .randomize = [](Fault& fault, Random& random) { fault.rate = DrawMagnitude(random, 0.02, 0.9); },
    .inflict = LosePackets,
};

extern const Kind kLatency = {
    .name = "latency",
    .summary = "messages to and from the machines are delayed and reordered",
    .keys = [](Fault& fault) { return std::vector<Setting>{{"delay", Bounded{&fault.delay, 0s, 1h}}}; },
    .preset = {"delay", "100ms"},
    .randomize = [](Fault& fault, Random& random) { fault.delay = DrawMagnitude(random, 1ms, 8s); },
    .inflict = DelayPackets,
};

extern const Kind kDnsOutage = {
    .name = "dns-outage",
    .summary = "the machines can resolve no name; addresses that they know still work",
    .inflict = [](Blow& blow) { blow.Toggle(&sim::Machine::BreakNames, &sim::Machine::RestoreNames); },
};

extern const Kind kBadMemory = {
    .name = "bad-memory",
    .summary = "a bit flips in messages that the machines send, after their checksum is made",
    .keys = MessageRateKey,
    .preset = {"rate", "0.01"},
    .randomize = [](Fault& fault, Random& random) { fault.rate = DrawMagnitude(random, 0.005, 0.5); },
    .inflict = FlipBits,
};

}  // namespace tabletop::faults
