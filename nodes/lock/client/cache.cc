#include "nodes/lock/client/cache.h"

#include "engine/runtime/codec.h"
#include "engine/runtime/seam.h"

namespace tabletop::lock {

const View* Cache::Find(const std::string& path) const {
  const auto found = entries_.find(path);
  return found == entries_.end() || !found->second.view ? nullptr : &*found->second.view;
}

uint64_t Cache::Reserve(const std::string& path) {
  if (paths_ >= kMaxCachedPaths || bytes_ >= kMaxCachedBytes || Nudged<"lock.cache-flushed-early">()) Flush();
  const auto [entry, fresh] = entries_.try_emplace(path, Entry{++reservations_});
  paths_ += fresh;
  return entry->second.reservation;
}

bool Cache::Fill(const std::string& path, uint64_t reservation, const View& view) {
  const auto found = entries_.find(path);
  if (found == entries_.end() || found->second.reservation != reservation) return false;
  found->second.view = view;
  bytes_ += codec::Measure(view);
  return true;
}

void Cache::Flush() {
  entries_.clear();
  ++flushes_;
  paths_ = bytes_ = 0;
}

}  // namespace tabletop::lock
