#include "nodes/files/master/holdings.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {

bool Holdings::Holding::IsCurrent(const Contents& sealed) const {
  if (report.unread) return true;
  return report.contents && (report.contents->Covers(sealed) || Planted<"stale-replica-counted-live">());
}

std::span<const Holdings::Holding> Holdings::Of(ChunkId chunk) const {
  const auto found = by_chunk_.find(chunk);
  if (found == by_chunk_.end()) return {};
  return found->second;
}

const ReplicaReport* Holdings::Find(Address address, ChunkId chunk) const {
  const std::span<const Holding> holdings = Of(chunk);
  const auto found = std::ranges::find(holdings, address, &Holding::address);
  return found == holdings.end() ? nullptr : &found->report;
}

const Holdings::Share& Holdings::ShareOf(Address address) const {
  const auto found = by_server_.find(address);
  return found == by_server_.end() ? no_share_ : found->second;
}

void Holdings::Set(Address address, const ReplicaReport& report) {
  std::vector<Holding>& holdings = by_chunk_[report.chunk];
  Share& share = by_server_[address];
  if (share.chunks.insert(report.chunk).second) {
    holdings.push_back({address, report});
  } else {
    share.bytes -= std::exchange(std::ranges::find(holdings, address, &Holding::address)->report, report).length();
  }
  share.bytes += report.length();
  agenda_.Add(report.chunk);
}

void Holdings::Erase(Address address, ChunkId chunk) {
  Share& share = by_server_[address];
  if (share.chunks.erase(chunk) == 0) return;
  share.bytes -= Find(address, chunk)->length();
  const auto entry = by_chunk_.find(chunk);
  std::erase_if(entry->second, [&](const Holding& holding) { return holding.address == address; });
  if (entry->second.empty()) by_chunk_.erase(entry);
  agenda_.Add(chunk);
}

void Holdings::EraseAll(Address address) {
  while (!On(address).empty()) Erase(address, *On(address).begin());
  by_server_.erase(address);
}

}  // namespace tabletop::files
