#pragma once

#include <map>
#include <optional>
#include <string>

#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

// What a session has read, present or absent. It empties itself when it is full.
class Cache {
 public:
  // Null if it must be fetched.
  const View* Find(const std::string& path) const;

  // Comes before the fetch, whose reply an invalidation may overtake. Fill then does nothing, and gives false.
  uint64_t Reserve(const std::string& path);
  bool Fill(const std::string& path, uint64_t reservation, const View& view);

  void Invalidate(const std::string& path) { entries_.erase(path); }
  void Flush();
  uint64_t flushes() const { return flushes_; }

 private:
  struct Entry {
    uint64_t reservation = 0;
    std::optional<View> view;
  };

  std::map<std::string, Entry> entries_;
  uint64_t reservations_ = 0;
  uint64_t flushes_ = 0;
  // Since the last flush. Invalidations give nothing back, so these also bound what the leader keeps for it.
  size_t paths_ = 0;
  ByteCount bytes_ = 0;
};

// The most that a cache takes in between flushes.
inline constexpr size_t kMaxCachedPaths = 16'384;
inline constexpr ByteCount kMaxCachedBytes = 64 * kMiB;

}  // namespace tabletop::lock
