// What a read asks for and what it gives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/filter.h"
#include "engine/model/schema.h"
#include "engine/model/timestamp.h"
#include "engine/runtime/fields.h"

namespace tabletop {

struct Cell {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = 0;
  std::string value;
  std::string label;  // From a filter; never stored.
  TT_FIELDS(family, qualifier, timestamp, value, label);

  ByteCount Size() const { return family.size() + qualifier.size() + sizeof timestamp + value.size() + label.size(); }
  bool operator==(const Cell&) const = default;
};

// A row with no cells does not exist.
struct Row {
  std::string key;
  std::vector<Cell> cells;  // By family id, then by qualifier, then newest first.
  TT_FIELDS(key, cells);

  // The column's newest cell, or null.
  const Cell* Find(std::string_view family, std::string_view qualifier) const;
  // The bytes of its key and cells.
  ByteCount Size() const;

  bool operator==(const Row&) const = default;
};

struct ReadOptions {
  std::vector<std::string> families;  // Empty reads all.
  uint32_t max_versions = 0;          // Of each column; 0 reads all that its family keeps.
  std::optional<Filter> filter;       // Gets the cells that those two leave.
  bool with_collected = false;        // Also gives what a rule has collected, for as long as that is still stored.
  TT_FIELDS(families, max_versions, filter, with_collected);

  bool operator==(const ReadOptions&) const = default;
};

// NOT_FOUND if it names a family that the table lacks, and INVALID_ARGUMENT if it names more than a table can have
// or its filter is not valid.
absl::Status Validate(const ReadOptions& options, const Schema& schema);

// A counter is a value of 8 bytes: a big-endian signed number.
std::string EncodeCounter(int64_t count);
// FAILED_PRECONDITION for a value of any other length.
absl::StatusOr<int64_t> DecodeCounter(std::string_view value);

}  // namespace tabletop
