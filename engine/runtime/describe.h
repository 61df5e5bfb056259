// Structs with TT_FIELDS, as one line of JSON for traces and logs.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/fields.h"

namespace tabletop {

// `bytes` as a JSON string of printable ASCII. Any other byte becomes \u00XX, so binary keys survive and terminals
// see only text.
std::string Quote(std::string_view bytes);

namespace internal {

// Writes the first of the comma-separated `names` as a JSON key, and drops it from the list.
void DescribeKey(std::string& out, std::string_view& names);
// Ends a list or object whose items were each followed by a comma.
void DescribeEnd(std::string& out, char bracket);

template <typename T>
void DescribeTo(std::string& out, const T& value) {
  if constexpr (fields::Struct<T>) {
    [[maybe_unused]] std::string_view names = T::kFieldNames;
    out += '{';
    std::apply([&](const auto&... field) { ((DescribeKey(out, names), DescribeTo(out, field), out += ','), ...); },
               value.Fields());
    DescribeEnd(out, '}');
  } else if constexpr (fields::Repeated<T>) {
    out += '[';
    for (const auto& item : value) DescribeTo(out, item), out += ',';
    DescribeEnd(out, ']');
  } else if constexpr (fields::Pair<T>) {
    out += '[', DescribeTo(out, value.first), out += ',', DescribeTo(out, value.second), out += ']';
  } else if constexpr (fields::Variant<T>) {
    std::visit([&](const auto& chosen) { DescribeTo(out, chosen); }, value);
  } else if constexpr (fields::Optional<T>) {
    value ? DescribeTo(out, *value) : void(out += "null");
  } else if constexpr (fields::Bytes<T>) {
    out += Quote(value);
  } else if constexpr (fields::Identifier<T>) {
    DescribeTo(out, value.value);
  } else if constexpr (fields::TimePoint<T>) {
    DescribeTo(out, value.time_since_epoch());
  } else if constexpr (std::is_same_v<T, Duration>) {
    out += Quote(FormatDuration(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    out += std::to_string(static_cast<int64_t>(value));
  } else {
    out += std::to_string(value);
  }
}

}  // namespace internal

template <typename T>
std::string Describe(const T& value) {
  std::string out;
  internal::DescribeTo(out, value);
  return out;
}

}  // namespace tabletop
