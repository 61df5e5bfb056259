#include "scenarios/history/step.h"

#include <string>
#include <utility>

#include "engine/runtime/hash.h"

namespace tabletop::history {
namespace {

constexpr Token kImpossible = 1;  // No value has it.
constexpr Token kZero = Token{1} << 62;
constexpr Token kHashed = Token{1} << 63;

// What an increment or append must have found, going by its result. Null if nothing would explain that.
Value Undo(const Operation& operation) {
  if (!operation.value || !operation.result) return std::nullopt;
  const std::string& operand = *operation.value;
  const std::string& result = *operation.result;
  if (operation.kind == Kind::kAppend) {
    return result.ends_with(operand) ? Value(result.substr(0, result.size() - operand.size())) : std::nullopt;
  }
  const std::optional<int64_t> sum = AsNumber(result);
  const std::optional<int64_t> amount = AsNumber(operand);
  return sum && amount ? Value(std::to_string(*sum - *amount)) : std::nullopt;
}

Effect EffectOf(const Operation& operation) {
  using enum Effect::Guard;
  switch (operation.kind) {
    case Kind::kRead:
    case Kind::kScan:
      return {.guard = kIs, .wanted = TokenOf(operation.value)};
    case Kind::kWrite:
      return {.guard = kAny, .writes = true, .written = TokenOf(operation.value)};
    case Kind::kCompareAndSet: {
      const Token expected = TokenOf(operation.expected);
      if (operation.outcome == Outcome::kOk && !operation.matched) return {.guard = kIsNot, .wanted = expected};
      const Token written = TokenOf(operation.value);
      return {.guard = kIs, .writes = written != expected, .wanted = expected, .written = written};
    }
    case Kind::kIncrement:
    case Kind::kAppend: {
      const Value found = Undo(operation);
      return {.guard = kIs,
              .or_null = found == (operation.kind == Kind::kAppend ? "" : "0"),
              .writes = true,
              .wanted = found ? TokenOf(found) : kImpossible,
              .written = TokenOf(operation.result)};
    }
    case Kind::kRecordAppend:
    case Kind::kRecordRead:
      return {};
  }
  __builtin_unreachable();
}

}  // namespace

Token TokenOf(const Value& value) {
  if (!value) return kNull;
  const std::optional<int64_t> number = AsNumber(*value);
  return number ? kZero + static_cast<Token>(*number) : Checksum(*value) | kHashed;
}

std::optional<int64_t> NumberOf(Token token) {
  if (token == kNull) return 0;
  if (token == kImpossible || token >= kHashed) return std::nullopt;
  return static_cast<int64_t>(token - kZero);
}

Step::Step(Operation from) : effect(EffectOf(from)), operation(std::move(from)) {}

Value Step::Wanted() const {
  if (operation.IsRead()) return operation.value;
  return operation.kind == Kind::kCompareAndSet ? operation.expected : Undo(operation);
}

bool Step::MayWrite(const Value& value, Token token) const {
  if (!known() && operation.kind == Kind::kIncrement) return value && NumberOf(token);
  if (!known() && operation.kind == Kind::kAppend) return value && value->ends_with(*operation.value);
  return effect.writes && effect.written == token;
}

}  // namespace tabletop::history
