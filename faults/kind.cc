#include "faults/kind.h"

#include <algorithm>
#include <array>

namespace tabletop::faults {

extern const Kind kPowerLoss, kCrash, kPause, kDrain, kMisconfiguration, kClockDrift, kClockJump;
extern const Kind kPartition, kPacketLoss, kLatency, kDnsOutage, kBadMemory;
extern const Kind kFlakyDisk, kSlowDisk, kDiskFull, kDiskLoss, kCorruption;

std::span<const Kind* const> Kinds() {
  static constexpr std::array kAll = {&kPowerLoss,  &kCrash,    &kPause,      &kDrain,     &kPartition,
                                      &kPacketLoss, &kLatency,  &kDnsOutage,  &kFlakyDisk, &kSlowDisk,
                                      &kDiskFull,   &kDiskLoss, &kCorruption, &kBadMemory, &kMisconfiguration,
                                      &kClockDrift, &kClockJump};
  return kAll;
}

const Kind* FindKind(std::string_view name) {
  const auto found = std::ranges::find(Kinds(), name, &Kind::name);
  return found == Kinds().end() ? nullptr : *found;
}

}  // namespace tabletop::faults
