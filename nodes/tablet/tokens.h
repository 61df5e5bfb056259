#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>

#include "engine/model/mutation.h"

namespace tabletop::tablet {

// The tokens (RowChange::token) of a tablet's recent changes. Times are those of its stamps, in microseconds.
class Tokens {
 public:
  // Stands for the change's token and row; 0 if it has no token.
  static uint64_t KeyOf(const RowChange& change);

  bool Remembers(uint64_t key, uint64_t now) const;
  void Add(uint64_t key, uint64_t now);
  // Forgets those that have expired, and says whether fewer than kMaxTokens are left.
  bool MakeRoom(uint64_t now);
  void Merge(const Tokens& other);

 private:
  absl::btree_map<uint64_t, uint64_t> used_;  // When each key last was.
  uint64_t swept_ = 0;

 public:
  TT_FIELDS(used_);
};

}  // namespace tabletop::tablet
