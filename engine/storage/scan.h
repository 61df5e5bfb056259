// Reads of a tablet's layers. Each sees them as they are when it starts, however long it then waits for blocks.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/row.h"
#include "engine/runtime/env.h"
#include "engine/storage/layers.h"

namespace tabletop::storage {

struct ScanResult {
  std::vector<Row> rows;
  std::optional<std::string> resume;  // Where to start the next scan; nothing if this tablet has no more in the range.
  TT_FIELDS(rows, resume);
};

// These are Store::ReadRow and Store::Scan.
Task<absl::StatusOr<Row>> ReadRow(Env& env, std::shared_ptr<const Layers> layers, std::string_view key,
                                  const ReadOptions& options);
Task<absl::StatusOr<ScanResult>> Scan(Env& env, std::shared_ptr<const Layers> layers, const KeyRange& range,
                                      const ReadOptions& options, size_t row_limit, ByteCount byte_limit);

}  // namespace tabletop::storage
