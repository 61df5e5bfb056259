#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/model/timestamp.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop {

// Which of a column's cells its family collects. No read shows a collected cell. Whatever the rule, the cells that it
// keeps are the column's newest.
struct Rule {
  enum class Kind : uint8_t { kKeepAll, kMaxVersions, kMaxAge, kUnion, kIntersection };

  Kind kind = Kind::kKeepAll;
  uint32_t versions = 0;
  Duration age{};
  std::vector<Rule> members;
  TT_FIELDS(kind, versions, age, members);

  static Rule MaxVersions(uint32_t versions) { return {.kind = Kind::kMaxVersions, .versions = versions}; }
  // Collects a cell whose timestamp is more than `age` before its tablet's age horizon.
  static Rule MaxAge(Duration age) { return {.kind = Kind::kMaxAge, .age = age}; }
  // Collects what any member would.
  static Rule Union(std::vector<Rule> members) { return {.kind = Kind::kUnion, .members = std::move(members)}; }
  // Collects what every member would.
  static Rule Intersection(std::vector<Rule> members) {
    return {.kind = Kind::kIntersection, .members = std::move(members)};
  }

  // Of a cell that has `newer` cells before it in its column.
  bool Collects(uint64_t newer, Timestamp timestamp, Timestamp horizon) const;
  // Whether it, or a member at any depth, is of that kind.
  bool Uses(Kind wanted) const;

  bool operator==(const Rule&) const = default;
};

// INVALID_ARGUMENT for no versions, an age under 1 ms, a union or intersection of nothing, or too many parts.
absl::Status Validate(const Rule& rule);

}  // namespace tabletop
