#include "sim/drive.h"

#include <algorithm>

namespace tabletop::sim {

ByteCount Drive::Used() const {
  ByteCount used = 0;
  for (const Directory& directory : directories_) {
    for (const auto& [name, file] : directory.files()) used += file->size();
  }
  return used;
}

bool Drive::Reserve(ByteCount bytes) {
  // Freed space is counted only when it is needed, so that a write costs no walk over the files.
  if (used_at_most_ + bytes > capacity()) used_at_most_ = Used();
  if (used_at_most_ + bytes > capacity()) return false;
  used_at_most_ += bytes;
  return true;
}

Time Drive::Enqueue(DiskCall::Kind kind, ByteCount bytes, Time now) {
  const bool sync = kind == DiskCall::Kind::kSync || kind == DiskCall::Kind::kSyncDirectory;
  const bool read = kind == DiskCall::Kind::kRead;
  const bool cached = read ? hardware_.page_cache_hits > 0 && random_.Chance(hardware_.page_cache_hits) : !sync;
  if (cached) return now + hardware_.Jittered(hardware_.page_cache_latency, random_);

  const auto slowed = [this](Duration time) { return Scale(time, std::min(slowdown_, Seconds(24h) / Seconds(time))); };
  const Duration seek = sync && hardware_.disk_write_cache ? 0s : hardware_.disk_seek_time;
  const Duration work = seek + TransferTime(bytes, hardware_.disk_bandwidth);
  const Duration latency =
      hardware_.Jittered(sync ? hardware_.disk_sync_latency : hardware_.disk_read_latency, random_);
  busy_until_ = std::min(std::max(busy_until_, now) + slowed(work / hardware_.disks_per_machine + 1ns), now + kForever);
  return busy_until_ + slowed(latency);
}

void Drive::AddSlowdown(double factor) {
  factors_.push_back(factor);
  Repace();
}

void Drive::RemoveSlowdown(double factor) {
  const auto found = std::ranges::find(factors_, factor);
  TT_CHECK(found != factors_.end());
  factors_.erase(found);
  Repace();
}

void Drive::Repace() {
  slowdown_ = 1;
  for (const double factor : factors_) slowdown_ *= factor;
  busy_until_ = {};
}

void Drive::LosePower() {
  for (Directory& directory : directories_) directory.LosePower(random_);
  used_at_most_ = Used();
  busy_until_ = {};
}

void Drive::Break() {
  ++breaks_;
  ++generation_;
  for (Directory& directory : directories_) directory.Wipe();
}

void Drive::Replace() {
  TT_CHECK(breaks_ > 0);
  --breaks_;
}

}  // namespace tabletop::sim
