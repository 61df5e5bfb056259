#include "sim/stored_file.h"

#include <algorithm>

namespace tabletop::sim {
namespace {

template <typename GetSector>
std::string Gather(ByteCount offset, ByteCount length, ByteCount size, GetSector get) {
  if (offset >= size) return "";
  std::string bytes(std::min(length, size - offset), '\0');
  for (ByteCount done = 0; done < bytes.size();) {
    const std::string_view sector = get((offset + done) / kSectorSize);
    const ByteCount within = (offset + done) % kSectorSize;
    if (within < sector.size()) sector.copy(&bytes[done], bytes.size() - done, within);
    done += kSectorSize - within;
  }
  return bytes;
}

std::string WholeSector(std::string_view bytes) {
  std::string sector(bytes);
  sector.resize(kSectorSize);
  return sector;
}

void FillWithNoise(std::string& sector, size_t from, Random& random) {
  for (size_t i = from; i < sector.size(); ++i) sector[i] = static_cast<char>(random.Next());
}

// The write stopped part way. What follows is the old contents, or noise.
std::string Torn(std::string_view old_bytes, std::string_view new_bytes, Random& random) {
  std::string sector = WholeSector(old_bytes);
  const size_t written = random.Below(new_bytes.size() + 1);
  new_bytes.copy(sector.data(), written);
  if (random.Chance(0.5)) FillWithNoise(sector, written, random);
  return sector;
}

}  // namespace

std::string StoredFile::Read(ByteCount offset, ByteCount length) const {
  return Gather(offset, length, size_, [this](SectorIndex sector) { return cache_.Get(sector); });
}

std::string StoredFile::ReadDurable(ByteCount offset, ByteCount length) const {
  return Gather(offset, length, durable_size_, [this](SectorIndex sector) { return OnDisk(sector); });
}

std::vector<SectorIndex> StoredFile::DamagedSectors() const {
  std::vector<SectorIndex> sectors;
  sectors.reserve(damage_.size());
  for (const auto& [sector, overwritten] : damage_) sectors.push_back(sector);
  return sectors;
}

std::vector<SectorIndex> StoredFile::DroppedSectors() const {
  if (failed_epoch_ == 0) return {};
  std::vector<SectorIndex> sectors = cache_.Marked();
  std::erase_if(sectors, [this](SectorIndex sector) {
    return std::ranges::any_of(unsynced_, [sector](const Run& run) { return run.first <= sector && sector < run.end; });
  });
  return sectors;
}

void StoredFile::Write(ByteCount offset, std::string_view bytes) {
  if (bytes.empty()) return;
  size_ = std::max(size_, offset + bytes.size());
  AddRun(offset / kSectorSize, SectorsIn(offset + bytes.size()), true);
  while (!bytes.empty()) {
    const SectorIndex sector = offset / kSectorSize;
    const ByteCount within = offset % kSectorSize;
    const std::string_view piece = bytes.substr(0, kSectorSize - within);
    if (within == 0 && piece.size() >= cache_.Get(sector).size()) {
      ChangeCache(sector, piece);
      if (const auto damage = damage_.find(sector); damage != damage_.end()) {
        damage->second |= piece.size() == kSectorSize || offset + piece.size() == size_;
      }
    } else {
      ChangeCache(sector, WholeSector(cache_.Get(sector)).replace(within, piece.size(), piece));
    }
    offset += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

void StoredFile::Truncate(ByteCount size) {
  const SectorIndex first = size / kSectorSize;
  const SectorIndex end = size < size_ ? SectorsIn(size_) : first;
  AddRun(first, end, false);
  for (SectorIndex sector = first; sector < end; ++sector) {
    ChangeCache(sector, std::string(cache_.Get(sector).substr(0, sector == first ? size % kSectorSize : 0)));
  }
  for (auto& [sector, overwritten] : damage_) overwritten |= sector >= SectorsIn(size);
  size_ = size;
}

StoredFile::SyncPoint StoredFile::BeginSync() {
  SyncPoint point{.epoch = epoch_++, .size = size_};
  for (const Run& run : unsynced_) {
    if (run.written && run.epoch == point.epoch) point.dirty_bytes += (run.end - run.first) * kSectorSize;
  }
  return point;
}

bool StoredFile::FinishSync(const SyncPoint& point) {
  if (failed_epoch_ > point.epoch) return false;
  const auto later = std::ranges::upper_bound(unsynced_, point.epoch, {}, &Run::epoch);
  for (auto run = unsynced_.begin(); run != later; ++run) {
    for (SectorIndex sector = run->first; sector < run->end; ++sector) Flush(sector);
  }
  unsynced_.erase(unsynced_.begin(), later);
  if (point.epoch > synced_epoch_) {
    synced_epoch_ = point.epoch;
    durable_size_ = point.size;
  }
  cache_.Shrink();
  return true;
}

void StoredFile::FailSync(const SyncPoint& point) {
  failed_epoch_ = std::max(failed_epoch_, point.epoch);
  std::erase_if(unsynced_, [&](const Run& run) { return run.written && run.epoch <= point.epoch; });
}

void StoredFile::LosePower(Random& random) {
  if (!unsynced_.empty() || size_ != durable_size_) {
    // All and nothing are the likeliest outcomes on a real disk, and independent draws would seldom give either.
    const double kept_share = random.Pick(std::array{0.0, 0.5, 0.5, 0.9, 1.0});
    for (const Run& run : unsynced_) {
      for (SectorIndex sector = run.first; sector < run.end; ++sector) {
        if (!cache_.IsMarked(sector)) continue;
        if (random.Chance(kept_share)) {
          Flush(sector);
        } else if (run.written && kept_share > 0 && random.Chance(0.5)) {
          Settle(sector, Torn(OnDisk(sector), cache_.Get(sector), random));
        } else {
          Settle(sector, std::string(OnDisk(sector)));
        }
      }
    }
    unsynced_.clear();
    if (!random.Chance(kept_share)) {
      const ByteCount partly = size_ > durable_size_ ? durable_size_ + random.Below(size_ - durable_size_) : 0;
      size_ = std::max(durable_size_, random.Chance(kept_share) ? partly / kSectorSize * kSectorSize : 0);
    }
  }
  for (const SectorIndex sector : cache_.Marked()) Settle(sector, std::string(OnDisk(sector)));
  for (auto& [sector, overwritten] : damage_) overwritten = false;
  CutTo(size_);
}

void StoredFile::Rot(SectorIndex sector, Random& random) {
  TT_CHECK(sector < SectorsIn(size_));
  const std::string before = Read(sector * kSectorSize, kSectorSize);
  std::string bytes = before;
  const uint64_t manner = random.Below(3);
  if (manner == 0) FillWithNoise(bytes, 0, random);
  if (manner == 1) std::ranges::fill(bytes, '\0');
  if (bytes == before) {
    const uint64_t bit = random.Below(8 * std::max<size_t>(cache_.Get(sector).size(), 1));
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  Damage(sector, std::move(bytes));
}

void StoredFile::LoseWrites() {
  for (const Run& run : unsynced_) {
    for (SectorIndex sector = run.first; run.written && sector < std::min(run.end, SectorsIn(size_)); ++sector) {
      Damage(sector, std::string(OnDisk(sector)));
    }
  }
}

void StoredFile::MisdirectWrites(Random& random) {
  if (unsynced_.empty() || size_ == 0) return;
  const Run last = unsynced_.back();
  const std::string stray = Read(last.first * kSectorSize, (last.end - last.first) * kSectorSize);
  LoseWrites();
  SectorIndex sector = random.Below(SectorsIn(size_));
  for (ByteCount done = 0; done < stray.size() && sector < SectorsIn(size_); done += kSectorSize) {
    Damage(sector++, stray.substr(done, kSectorSize));
  }
}

std::string_view StoredFile::OnDisk(SectorIndex sector) const {
  if (!cache_.IsMarked(sector)) return cache_.Get(sector);
  const auto found = on_disk_.find(sector);
  return found == on_disk_.end() ? std::string_view() : found->second;
}

void StoredFile::ChangeCache(SectorIndex sector, std::string_view bytes) {
  if (!cache_.IsMarked(sector)) {
    if (const std::string_view old = cache_.Get(sector); !old.empty()) on_disk_.emplace(sector, old);
    cache_.SetMark(sector, true);
  }
  cache_.Set(sector, bytes);
}

void StoredFile::AddRun(SectorIndex first, SectorIndex end, bool written) {
  if (!unsynced_.empty()) {
    Run& last = unsynced_.back();
    if (last.epoch == epoch_ && last.written == written && last.first <= first && first <= last.end) {
      last.end = std::max(last.end, end);
      return;
    }
  }
  unsynced_.push_back({first, end, epoch_, written});
}

// The disk comes to hold what the cache does.
void StoredFile::Flush(SectorIndex sector) {
  cache_.SetMark(sector, false);
  if (!on_disk_.empty()) on_disk_.erase(sector);
  if (damage_.empty()) return;
  if (const auto damage = damage_.find(sector); damage != damage_.end() && damage->second) damage_.erase(damage);
}

// Both the disk and the cache come to hold `bytes`.
void StoredFile::Settle(SectorIndex sector, std::string bytes) {
  cache_.Set(sector, bytes);
  cache_.SetMark(sector, false);
  on_disk_.erase(sector);
}

void StoredFile::Damage(SectorIndex sector, std::string bytes) {
  bytes.resize(std::min(kSectorSize, size_ - sector * kSectorSize));
  if (bytes == Read(sector * kSectorSize, kSectorSize)) return;
  Settle(sector, std::move(bytes));
  damage_[sector] = false;
}

// Makes `size` the length, in the cache and on the disk alike. No sector may be marked.
void StoredFile::CutTo(ByteCount size) {
  const SectorIndex last = size / kSectorSize;
  cache_.Set(last, std::string(cache_.Get(last).substr(0, size % kSectorSize)));
  for (SectorIndex sector = cache_.end(); sector > last + 1; --sector) cache_.Set(sector - 1, {});
  cache_.Shrink();
  damage_.erase(damage_.lower_bound(SectorsIn(size)), damage_.end());
  size_ = durable_size_ = size;
}

}  // namespace tabletop::sim
