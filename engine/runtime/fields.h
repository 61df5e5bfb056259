// A message, stored record or event is a plain struct that lists its fields once:
//
//   struct Extent {
//     ChunkId chunk;
//     ByteCount length = 0;
//     TT_FIELDS(chunk, length);
//   };
//
// Its encoding (codec.h) and its trace text (describe.h) follow from that list. Fields are numbered from 1 in the
// order listed, so a stored struct may only grow at the end of its list.
//
// A field is a bool, integer, enum, double, Duration, time point, Id, std::string, another such struct, or a variant
// of these; or an optional, vector, set or map of any of those.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

#include "engine/runtime/units.h"

#define TT_FIELDS(...)                                  \
  auto Fields() { return std::tie(__VA_ARGS__); }       \
  auto Fields() const { return std::tie(__VA_ARGS__); } \
  [[maybe_unused]] static constexpr std::string_view kFieldNames = #__VA_ARGS__

namespace tabletop {

// A struct with nothing in it, for replies that only say "done".
struct Empty {
  TT_FIELDS();
};

namespace fields {

template <typename T>
concept Struct = requires { T::kFieldNames; };
template <typename T>
concept Pair = requires { typename T::second_type; };
template <typename T>
concept Variant = requires { std::variant_size<T>::value; };
template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Bytes = std::is_same_v<T, std::string>;
template <typename T>
concept Repeated = !Bytes<T> && !Struct<T> && requires(T value) { value.begin(); };
template <typename T>
concept Identifier = requires(T id) { []<typename Tag>(Id<Tag>) {}(id); };
template <typename T>
concept TimePoint = requires { typename T::clock; };

}  // namespace fields
}  // namespace tabletop
