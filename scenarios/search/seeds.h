#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::search {

// The seeds from `first` to `last`, both included, that leave `remainder` when divided by `shards`.
struct Seeds {
  uint64_t first = 1;
  uint64_t last = UINT64_MAX;
  uint64_t shards = 1;
  uint64_t remainder = 0;

  // "A..B", or one seed.
  static absl::StatusOr<Seeds> Parse(std::string_view text);
  // Keeps one share, "I/N". Shard N is shard 0, so the N shards may be counted from either 0 or 1.
  absl::Status Shard(std::string_view text);

  // The one at `index`, unless there are no more than that.
  std::optional<uint64_t> At(uint64_t index) const;
  // At most UINT64_MAX.
  uint64_t size() const;
};

}  // namespace tabletop::search
