#include "nodes/files/master/holdings.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {

bool Holdings::Holding::IsCurrent(const Contents& sealed) const {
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

void Holdings::Set(Address address, const ReplicaReport& report) {
  std::vector<Holding>& holdings = by_chunk_[report.chunk];
  if (by_server_[address].insert(report.chunk).second) {
    holdings.push_back({address, report});
  } else {
    std::ranges::find(holdings, address, &Holding::address)->report = report;
  }
  agenda_.Add(report.chunk);
}

void Holdings::Erase(Address address, ChunkId chunk) {
  if (by_server_[address].erase(chunk) == 0) return;
  const auto entry = by_chunk_.find(chunk);
  std::erase_if(entry->second, [&](const Holding& holding) { return holding.address == address; });
  if (entry->second.empty()) by_chunk_.erase(entry);
  agenda_.Add(chunk);
}

void Holdings::EraseAll(Address address) {
  for (const std::set<ChunkId>& chunks = by_server_[address]; !chunks.empty();) Erase(address, *chunks.begin());
}

}  // namespace tabletop::files
