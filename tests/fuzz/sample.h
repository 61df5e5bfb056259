// A value of any struct with TT_FIELDS, made up at random.
#pragma once

#include <array>
#include <utility>

#include "engine/runtime/codec.h"
#include "engine/runtime/random.h"

namespace tabletop::fuzz {

template <typename T>
void Fill(Random& random, T& value, int depth) {
  constexpr int kDeepest = 10;
  const auto fill = [&](auto&... parts) { (Fill(random, parts, depth + 1), ...); };
  const uint64_t count = depth < kDeepest ? random.Below(3) : 0;
  if constexpr (fields::Struct<T>) {
    std::apply(fill, value.Fields());
  } else if constexpr (fields::Pair<T>) {
    fill(value.first, value.second);
  } else if constexpr (fields::Variant<T>) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      const size_t chosen = random.Below(sizeof...(Index));
      ((chosen == Index ? fill(value.template emplace<Index>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (fields::Optional<T>) {
    if (count > 0) fill(value.emplace());
  } else if constexpr (fields::Bytes<T>) {
    value = random.Pick(std::array{"all", "one", "two", "r.*"});
  } else if constexpr (fields::Repeated<T>) {
    for (uint64_t item = 0; item < count; ++item) {
      if constexpr (requires { typename T::mapped_type; }) {
        std::pair<typename T::key_type, typename T::mapped_type> entry;
        fill(entry);
        value.insert(std::move(entry));
      } else {
        typename T::value_type element{};
        fill(element);
        value.insert(value.end(), std::move(element));
      }
    }
  } else {
    value = codec::FromWord<T>(count);
  }
}

template <typename T>
std::string EncodedSample(Random& random) {
  T value{};
  Fill(random, value, 0);
  return Encode(value);
}

}  // namespace tabletop::fuzz
