#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <utility>

#include "engine/runtime/hash.h"
#include "nodes/client/messages.h"

namespace tabletop::tablet {

// A tablet's changes that read nothing, while they are on their way to the log. The log puts them in order, so any
// number of them may be for one row, and share a sync.
class BlindWrites {
 public:
  void Add(const client::MutateRequest& request) {
    ids_.insert(IdOf(request));
    ++rows_[Checksum(request.change.row)];
  }
  void Remove(const client::MutateRequest& request) {
    ids_.erase(IdOf(request));
    if (const auto row = rows_.find(Checksum(request.change.row)); --row->second == 0) rows_.erase(row);
  }

  bool empty() const { return ids_.empty(); }
  bool HasCopyOf(const client::MutateRequest& request) const { return ids_.contains(IdOf(request)); }
  // It may take another row for this one, though hardly ever.
  bool Touch(std::string_view row) const { return !empty() && rows_.contains(Checksum(row)); }

 private:
  using Id = std::pair<uint64_t, uint64_t>;

  static Id IdOf(const client::MutateRequest& request) { return {request.id.client.value, request.id.sequence}; }

  absl::flat_hash_set<Id> ids_;
  absl::flat_hash_map<uint64_t, size_t> rows_;  // How many there are, by the row's checksum.
};

}  // namespace tabletop::tablet
