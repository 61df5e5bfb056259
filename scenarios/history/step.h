// Operations as the search sees them: what each needs a row to hold, and what it leaves there.
#pragma once

#include <cstdint>
#include <optional>

#include "scenarios/history/operation.h"

namespace tabletop::history {

// Stands for a Value. Null and numbers have tokens of their own; other text has a 63-bit hash.
using Token = uint64_t;
inline constexpr Token kNull = 0;

Token TokenOf(const Value& value);
// The number that an increment would find, if any.
std::optional<int64_t> NumberOf(Token token);

struct Effect {
  enum class Guard : uint8_t { kAny, kIs, kIsNot };

  Guard guard = Guard::kAny;
  bool or_null = false;  // Increments and appends take null for 0 or empty.
  bool writes = false;
  Token wanted = kNull;
  Token written = kNull;

  bool blind() const { return guard == Guard::kAny; }
  bool Accepts(Token state) const {
    if (guard == Guard::kIs) return state == wanted || (or_null && state == kNull);
    return blind() || state != wanted;
  }
};

struct Step {
  explicit Step(Operation from);

  bool known() const { return operation.outcome == Outcome::kOk; }
  // The value that `effect.wanted` stands for.
  Value Wanted() const;
  // Whether it could leave the row holding `value`.
  bool MayWrite(const Value& value, Token token) const;

  Effect effect;  // Of an unknown outcome: as if it matched, and meaningless for an increment or append.
  Operation operation;
};

// Whether it could have changed a row's value, or says anything of it.
inline bool Matters(const Operation& operation) {
  if (operation.IsOnRecords()) return false;
  return operation.outcome == Outcome::kOk || (operation.outcome == Outcome::kUnknown && !operation.IsRead());
}

}  // namespace tabletop::history
