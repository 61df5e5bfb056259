// What a write asks for and what it gives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/limits.h"
#include "engine/model/row.h"
#include "engine/model/schema.h"

namespace tabletop {

// Replaces any cell that has the same timestamp.
struct SetCell {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = kServerTime;
  std::string value;
  TT_FIELDS(family, qualifier, timestamp, value);

  bool operator==(const SetCell&) const = default;
};

// A delete removes the cells that are there when it is applied. A later write is visible whatever its timestamp.
struct DeleteCells {
  std::string family;
  std::string qualifier;
  TimeRange range;
  TT_FIELDS(family, qualifier, range);

  bool operator==(const DeleteCells&) const = default;
};

struct DeleteFamily {
  std::string family;
  TT_FIELDS(family);

  bool operator==(const DeleteFamily&) const = default;
};

struct DeleteRow {
  TT_FIELDS();

  bool operator==(const DeleteRow&) const = default;
};

// Increment and Append read the column's newest cell, and write at its timestamp or the server's, whichever is later.
// A missing counter (see EncodeCounter) counts as 0, and overflow wraps.
struct Increment {
  std::string family;
  std::string qualifier;
  int64_t amount = 0;
  TT_FIELDS(family, qualifier, amount);

  bool operator==(const Increment&) const = default;
};

struct Append {
  std::string family;
  std::string qualifier;
  std::string suffix;
  TT_FIELDS(family, qualifier, suffix);

  bool operator==(const Append&) const = default;
};

// Folds a number into the cell at exactly that timestamp, in a family that has an Aggregate. The cell holds a counter,
// and one that is missing starts as the number. A sum wraps.
struct AddToCell {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = 0;
  int64_t input = 0;
  TT_FIELDS(family, qualifier, timestamp, input);

  bool operator==(const AddToCell&) const = default;
};

// The same for a value that was read from such a cell. An empty one does nothing.
struct MergeToCell {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = 0;
  std::string state;
  TT_FIELDS(family, qualifier, timestamp, state);

  bool operator==(const MergeToCell&) const = default;
};

using Mutation = std::variant<SetCell, DeleteCells, DeleteFamily, DeleteRow, Increment, Append, AddToCell, MergeToCell>;

// Holds if the column's newest cell has the value `equals`; or, with no `equals`, if the column has no cell.
struct Condition {
  std::string family;
  std::string qualifier;
  std::optional<std::string> equals;
  TT_FIELDS(family, qualifier, equals);

  bool Holds(const Row& row) const;
  bool operator==(const Condition&) const = default;
};

// One atomic change to one row: `mutations` in order if there is no condition or it holds, and else `otherwise`.
struct RowChange {
  std::string row;
  std::optional<Condition> condition;
  std::vector<Mutation> mutations;
  std::vector<Mutation> otherwise;
  // In place of `condition`: holds if it outputs any cell. It is given the whole row, with every family.
  std::optional<Filter> predicate;
  // If it is not empty, and the row took a change with this token within kTokenLife, this one succeeds and does
  // nothing. It is for callers who repeat a change by themselves, perhaps through another client.
  std::string token;
  // The server's timestamp is cut to a multiple of this.
  std::optional<Timestamp> granularity;
  TT_FIELDS(row, condition, mutations, otherwise, predicate, token, granularity);

  bool operator==(const RowChange&) const = default;
};

struct ChangeResult {
  bool matched = true;      // False only if there was a condition or a predicate, and it did not hold.
  std::vector<Cell> cells;  // The last that Increment or Append wrote to each column, in a Row's order.
  TT_FIELDS(matched, cells);

  bool operator==(const ChangeResult&) const = default;
};

// INVALID_ARGUMENT unless the key has 1 to `max_size` bytes.
absl::Status ValidateRowKey(std::string_view key, ByteCount max_size = kMaxRowKeySize);

// NOT_FOUND for a family that the table lacks, and INVALID_ARGUMENT for anything malformed or past limits.h. Both lists
// are checked. A table whose keys hold other tables' keys, as METADATA's do, passes a higher `max_key_size`.
absl::Status Validate(const RowChange& change, const Schema& schema, ByteCount max_key_size = kMaxRowKeySize);

}  // namespace tabletop
