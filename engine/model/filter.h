// Row filters, as in Cloud Bigtable. Each is a function from a row's sorted cells to sorted cells, and a row of which
// none are left is not returned:
//
//   Filter latest_links{filters::Chain{{{filters::FamilyRegex{"anchor"}}, {filters::CellsPerColumn{1}}}}};
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/model/schema.h"
#include "engine/model/timestamp.h"

namespace tabletop {

struct Filter;

// Qualifiers or values, compared as unsigned bytes. The default is all of them.
struct ByteRange {
  std::string start;
  std::optional<std::string> end;
  bool start_open = false;  // Leaves out `start` itself.
  bool end_closed = false;  // Takes in `end` itself.
  TT_FIELDS(start, end, start_open, end_closed);

  static ByteRange Only(const std::string& bytes) { return {.start = bytes, .end = bytes, .end_closed = true}; }

  bool StartsAfter(std::string_view bytes) const { return start_open ? bytes <= start : bytes < start; }
  bool EndsBefore(std::string_view bytes) const { return end && (end_closed ? bytes > *end : bytes >= *end); }
  bool Contains(std::string_view bytes) const { return !StartsAfter(bytes) && !EndsBefore(bytes); }
  bool operator==(const ByteRange&) const = default;
};

namespace filters {

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define TT_FILTER(Name, ...) \
  TT_FIELDS(__VA_ARGS__);    \
  bool operator==(const Name&) const = default

struct PassAll {
  TT_FILTER(PassAll);
};
struct BlockAll {
  TT_FILTER(BlockAll);
};

// Patterns are RE2's, over bytes, and must match the whole text. `.` is any byte but a newline; `\C` is any at all.
struct RowKeyRegex {
  std::string pattern;
  TT_FILTER(RowKeyRegex, pattern);
};
struct FamilyRegex {
  std::string pattern;
  TT_FILTER(FamilyRegex, pattern);
};
struct QualifierRegex {
  std::string pattern;
  TT_FILTER(QualifierRegex, pattern);
};
struct ValueRegex {
  std::string pattern;
  TT_FILTER(ValueRegex, pattern);
};

// Whole rows, each with that probability. The choice follows from the seed and the row's key alone.
struct RowSample {
  double probability = 0;
  uint64_t seed = 0;
  TT_FILTER(RowSample, probability, seed);
};

struct ColumnRange {
  std::string family;
  ByteRange qualifiers;
  TT_FILTER(ColumnRange, family, qualifiers);
};
struct TimestampRange {
  TimeRange range;
  TT_FILTER(TimestampRange, range);
};
struct ValueRange {
  ByteRange values;
  TT_FILTER(ValueRange, values);
};

// These count their own input, duplicates too. The first drops that many cells, and the others keep that many.
struct SkipCells {
  int64_t count = 0;
  TT_FILTER(SkipCells, count);
};
struct CellsPerRow {
  int64_t count = 0;
  TT_FILTER(CellsPerRow, count);
};
struct CellsPerColumn {
  int64_t count = 0;
  TT_FILTER(CellsPerColumn, count);
};

struct StripValue {
  TT_FILTER(StripValue);
};
// Sets Cell::label. At most one member of a Chain may contain one.
struct ApplyLabel {
  std::string label;
  TT_FILTER(ApplyLabel, label);
};
// Sends its input straight to the final output, and gives its parent nothing. Not allowed inside a Conditional.
struct Sink {
  TT_FILTER(Sink);
};

// Each member gets the output of the one before. Two or more.
struct Chain {
  std::vector<Filter> members;
  TT_FILTER(Chain, members);
};
// Each member gets the input, and their outputs are pooled. Duplicates stay. Two or more.
struct Interleave {
  std::vector<Filter> members;
  TT_FILTER(Interleave, members);
};
// Three members: a predicate, the filter that gets the input if the predicate outputs any cell, and the one that
// gets it otherwise.
struct Conditional {
  std::vector<Filter> members;
  TT_FILTER(Conditional, members);
};

#undef TT_FILTER

}  // namespace filters

struct Filter {
  std::variant<filters::PassAll, filters::BlockAll, filters::RowKeyRegex, filters::FamilyRegex, filters::QualifierRegex,
               filters::ValueRegex, filters::RowSample, filters::ColumnRange, filters::TimestampRange,
               filters::ValueRange, filters::SkipCells, filters::CellsPerRow, filters::CellsPerColumn,
               filters::StripValue, filters::ApplyLabel, filters::Sink, filters::Chain, filters::Interleave,
               filters::Conditional>
      kind;
  TT_FIELDS(kind);

  bool operator==(const Filter&) const;
};

// NOT_FOUND if it names a family that the table lacks, and INVALID_ARGUMENT if it is malformed or past limits.h. Only
// the syntax of its patterns is left for the read to refuse, which compiles them once, before it looks at any row.
absl::Status Validate(const Filter& filter, const Schema& schema);
// Validates it, and gives the most that it can do for one cell, as kMaxFilterWork counts that.
absl::StatusOr<uint64_t> WorkOf(const Filter& filter, const Schema& schema);

}  // namespace tabletop
