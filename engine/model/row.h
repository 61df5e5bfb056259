// What a read asks for and what it gives.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/schema.h"
#include "engine/runtime/fields.h"

namespace tabletop {

// Names a version of a column, in microseconds. The writer chooses it, and it says nothing of the order of writing.
using Timestamp = int64_t;
// In a write, asks for the server's clock.
inline constexpr Timestamp kServerTime = -1;

// The order of writing: a hybrid logical clock's reading, and the site that took it. It rises with each change to a
// row, and a delete removes the cells that have lower ones.
struct Stamp {
  uint64_t time = 0;
  uint32_t site = 0;
  TT_FIELDS(time, site);

  auto operator<=>(const Stamp&) const = default;
};

struct Cell {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = 0;
  std::string value;
  TT_FIELDS(family, qualifier, timestamp, value);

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
  TT_FIELDS(families, max_versions);

  bool operator==(const ReadOptions&) const = default;
};

// NOT_FOUND if it names a family that the table lacks, and INVALID_ARGUMENT if it names more than a table can have.
absl::Status Validate(const ReadOptions& options, const Schema& schema);

// A counter is a value of 8 bytes: a big-endian signed number.
std::string EncodeCounter(int64_t count);
// FAILED_PRECONDITION for a value of any other length.
absl::StatusOr<int64_t> DecodeCounter(std::string_view value);

}  // namespace tabletop
