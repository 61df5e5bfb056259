#include "engine/runtime/setting.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/runtime/overloaded.h"

namespace tabletop {
namespace {

template <typename T>
absl::StatusOr<T> ParseValue(std::string_view text) {
  if constexpr (std::is_same_v<T, Duration>) {
    return ParseDuration(text);
  } else if constexpr (std::is_same_v<T, ByteCount>) {
    return ParseBytes(text);
  } else {
    T value = 0;
    if constexpr (std::is_integral_v<T>) {
      if (absl::SimpleAtoi(std::string(text), &value)) return value;
    }
    double number = 0;
    if (!absl::SimpleAtod(std::string(text), &number) || !std::isfinite(number)) {
      return absl::InvalidArgumentError(fmt::format("{:?} is not a number", text));
    }
    if (std::is_integral_v<T> && (number != std::floor(number) || std::abs(number) > 0x1p53)) {
      return absl::InvalidArgumentError(fmt::format("{:?} is not a whole number in range", text));
    }
    return static_cast<T>(number);
  }
}

std::string FormatValue(Duration value) { return FormatDuration(value); }
std::string FormatValue(ByteCount value) { return FormatBytes(value); }
std::string FormatValue(auto value) { return fmt::format("{}", value); }

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

absl::Status Setting::Parse(std::string_view text) const {
  const auto number = [&]<typename T>(const Bounded<T>& bounded) -> absl::Status {
    ASSIGN_OR_RETURN(const T value, ParseValue<T>(text));
    if (value < bounded.least || value > bounded.most) {
      return absl::InvalidArgumentError(fmt::format("{} is {}; it must be from {} to {}", FormatValue(value),
                                                    value < T{} && bounded.least >= T{} ? "negative" : "out of range",
                                                    FormatValue(bounded.least), FormatValue(bounded.most)));
    }
    *bounded.value = value;
    return absl::OkStatus();
  };
  const auto flag = [&](bool* value) {
    if (absl::SimpleAtob(std::string(text), value)) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("{:?} is neither true nor false", text));
  };
  const auto choice = [&](const Choice& one_of) {
    if (!one_of.choices.empty() && std::ranges::count(one_of.choices, text) == 0) {
      return absl::InvalidArgumentError(fmt::format("unknown value {:?}{}", text, Suggest(text, one_of.choices)));
    }
    *one_of.value = text;
    return absl::OkStatus();
  };
  return std::visit(Overloaded{number, flag, choice}, slot);
}

std::string Setting::Format() const {
  return std::visit(
      Overloaded{[](const auto& bounded) { return FormatValue(*bounded.value); },
                 [](bool* value) { return FormatValue(*value); }, [](const Choice& one_of) { return *one_of.value; }},
      slot);
}

std::string Suggest(std::string_view mistaken, const std::vector<std::string_view>& known) {
  if (known.empty()) return "";
  const auto distance = [&](std::string_view name) { return EditDistance(mistaken.substr(0, 100), name); };
  const std::string_view closest = *std::ranges::min_element(known, {}, distance);
  if (distance(closest) <= std::max<size_t>(2, closest.size() / 3)) return fmt::format("; did you mean {:?}?", closest);
  return fmt::format("; expected one of: {}", fmt::join(known, ", "));
}

}  // namespace tabletop
