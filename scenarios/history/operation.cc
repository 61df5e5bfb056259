#include "scenarios/history/operation.h"

#include <fmt/format.h>

#include <charconv>

#include "engine/runtime/describe.h"

namespace tabletop::history {
namespace {

std::string Deed(const Operation& operation) {
  const bool ok = operation.outcome == Outcome::kOk;
  const std::string value = Summarize(operation.value);
  const std::string giving = ok ? ", giving " + Summarize(operation.result) : "";
  switch (operation.kind) {
    case Kind::kRead:
    case Kind::kScan:
      return ok ? fmt::format("{} saw {}", NameOf(operation.kind), value) : std::string(NameOf(operation.kind));
    case Kind::kWrite:
      return "write of " + value;
    case Kind::kCompareAndSet:
      return fmt::format("compare-and-set from {} to {}{}", Summarize(operation.expected), value,
                         ok ? (operation.matched ? " matched" : " did not match") : "");
    case Kind::kIncrement:
      return fmt::format("increment by {}{}", value, giving);
    case Kind::kAppend:
      return fmt::format("append of {}{}", value, giving);
    case Kind::kRecordAppend:
      return "append of record " + value;
    case Kind::kRecordRead:
      return fmt::format("read of records from place {}{}", operation.from, ok ? " saw " + value : "");
  }
  __builtin_unreachable();
}

}  // namespace

std::optional<int64_t> AsNumber(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.empty() || digits.size() > 18 || (digits.front() == '0' && text != "0")) return std::nullopt;
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string Summarize(const Value& value) {
  // A value starts with its writer's name, and grows at its end.
  constexpr size_t kShown = 16;
  if (!value) return "null";
  if (value->size() <= 3 * kShown) return Quote(*value);
  return fmt::format("{}...{}", Quote(value->substr(0, kShown)), Quote(value->substr(value->size() - kShown)));
}

std::string Summarize(const Operation& operation) {
  const std::string place = operation.line > 0 ? fmt::format("line {}: ", operation.line) : "";
  const std::string end = operation.outcome == Outcome::kUnknown ? "outcome unknown" : FormatDuration(operation.end);
  return fmt::format("{}client {}'s {} [{}, {}]", place, operation.client, Deed(operation),
                     FormatDuration(operation.start), end);
}

}  // namespace tabletop::history
