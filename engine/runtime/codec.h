// Structs with TT_FIELDS, to and from the protobuf wire format. Equal values give equal bytes.
#pragma once

#include <bit>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop {
namespace codec {

using WireType = protozero::pbf_wire_type;

template <typename T>
concept Nested = fields::Struct<T> || fields::Pair<T> || fields::Variant<T>;

// Every scalar travels as one varint.
template <typename T>
uint64_t ToWord(T value) {
  if constexpr (fields::Identifier<T>) {
    return value.value;
  } else if constexpr (fields::TimePoint<T>) {
    return ToWord(value.time_since_epoch());
  } else if constexpr (std::is_same_v<T, Duration>) {
    return ToWord(value.count());
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_signed_v<T>) {
    return protozero::encode_zigzag64(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename T>
T FromWord(uint64_t word) {
  if constexpr (fields::Identifier<T>) {
    return {word};
  } else if constexpr (fields::TimePoint<T>) {
    return T(FromWord<Duration>(word));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(word);
  } else if constexpr (std::is_signed_v<T> || std::is_same_v<T, Duration>) {
    return static_cast<T>(protozero::decode_zigzag64(word));
  } else {
    return static_cast<T>(word);
  }
}

// Encoding makes two passes, one to measure and one to write, so that it allocates once.
struct Measurer {
  void Word(uint64_t word) { size += (std::bit_width(word | 1) + 6) / 7; }
  void Raw(std::string_view bytes) { size += bytes.size(); }
  size_t size = 0;
};

struct Writer {
  void Word(uint64_t word) { next += protozero::add_varint_to_buffer(next, word); }
  void Raw(std::string_view bytes) { next += bytes.copy(next, bytes.size()); }
  char* next;
};

template <Nested T>
void PutFields(auto& out, const T& value);

template <Nested T>
size_t Measure(const T& value) {
  Measurer measurer;
  PutFields(measurer, value);
  return measurer.size;
}

template <typename Out, typename T>
void Put(Out& out, uint32_t number, const T& value) {
  const auto key = [&](WireType type) { out.Word(number << 3 | static_cast<uint32_t>(type)); };
  if constexpr (fields::Optional<T>) {
    if (value) Put(out, number, *value);
  } else if constexpr (fields::Repeated<T>) {
    for (const auto& item : value) Put(out, number, item);
  } else if constexpr (fields::Bytes<T>) {
    key(WireType::length_delimited);
    out.Word(value.size());
    out.Raw(value);
  } else if constexpr (Nested<T>) {
    const size_t size = Measure(value);
    key(WireType::length_delimited);
    out.Word(size);
    if constexpr (std::is_same_v<Out, Measurer>) {
      out.size += size;
    } else {
      PutFields(out, value);
    }
  } else {
    key(WireType::varint);
    out.Word(ToWord(value));
  }
}

template <Nested T>
void PutFields(auto& out, const T& value) {
  if constexpr (fields::Variant<T>) {
    std::visit([&](const auto& chosen) { Put(out, value.index() + 1, chosen); }, value);
  } else if constexpr (fields::Pair<T>) {
    Put(out, 1, value.first);
    Put(out, 2, value.second);
  } else {
    [[maybe_unused]] uint32_t number = 0;
    std::apply([&](const auto&... field) { (Put(out, ++number, field), ...); }, value.Fields());
  }
}

// Far deeper than any legal filter or rule, and far shallower than the stack.
inline constexpr int kMaxDepth = 512;
// Two bytes can stand for a large, empty item of a list. All the items decoded from N bytes may take no more memory
// than kFreeRoom + N * kMaxSwelling.
inline constexpr ByteCount kFreeRoom = 16 * kMiB;
inline constexpr ByteCount kMaxSwelling = 32;

// What one decoding may still spend.
struct Budget {
  struct TooDeep : protozero::exception {
    const char* what() const noexcept override { return "it is nested too deeply"; }
  };
  struct TooLarge : protozero::exception {
    const char* what() const noexcept override { return "it would take too much memory for its size"; }
  };

  void Descend() {
    if (--depth < 0) throw TooDeep();
  }
  void Ascend() { ++depth; }
  void Spend(ByteCount bytes) {
    if (bytes > room) throw TooLarge();
    room -= bytes;
  }

  ByteCount room;
  int depth = kMaxDepth;
};

template <Nested T>
void GetFields(protozero::pbf_reader in, T& value, Budget& budget);

// Reads the field that `in` stands on. Like protozero, it throws on malformed input.
template <typename T>
void Get(protozero::pbf_reader& in, T& value, Budget& budget) {
  const auto expect = [&](WireType type) {
    if (in.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
  };
  if constexpr (fields::Repeated<T>) budget.Spend(sizeof(typename T::value_type));
  if constexpr (fields::Optional<T>) {
    Get(in, value.emplace(), budget);
  } else if constexpr (fields::Bytes<T>) {
    expect(WireType::length_delimited);
    const protozero::data_view bytes = in.get_view();
    value.assign(bytes.data(), bytes.size());
  } else if constexpr (Nested<T>) {
    expect(WireType::length_delimited);
    budget.Descend();
    GetFields(in.get_message(), value, budget);
    budget.Ascend();
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::pair<typename T::key_type, typename T::mapped_type> entry;
    Get(in, entry, budget);
    value.insert(value.end(), std::move(entry));
  } else if constexpr (requires { typename T::key_type; }) {
    typename T::key_type key{};
    Get(in, key, budget);
    value.insert(value.end(), std::move(key));
  } else if constexpr (fields::Repeated<T>) {
    Get(in, value.emplace_back(), budget);
  } else {
    expect(WireType::varint);
    value = FromWord<T>(in.get_uint64());
  }
}

template <Nested T>
void GetFields(protozero::pbf_reader in, T& value, Budget& budget) {
  const auto get_one_of = [&](auto&... field) {
    [[maybe_unused]] uint32_t number = 0;
    if (!((in.tag() == ++number && (Get(in, field, budget), true)) || ...)) in.skip();
  };
  while (true) {
    [[clang::always_inline]] if (!in.next())
      return;
    if constexpr (fields::Variant<T>) {
      const bool known = [&]<size_t... Index>(std::index_sequence<Index...>) {
        return ((in.tag() == Index + 1 && (Get(in, value.template emplace<Index>(), budget), true)) || ...);
      }(std::make_index_sequence<std::variant_size_v<T>>());
      if (!known) throw protozero::invalid_tag_exception();
    } else if constexpr (fields::Pair<T>) {
      get_one_of(value.first, value.second);
    } else {
      std::apply(get_one_of, value.Fields());
    }
  }
}

}  // namespace codec

// Appends `value`'s encoding to `bytes`.
template <codec::Nested T>
void EncodeTo(std::string& bytes, const T& value) {
  const size_t start = bytes.size();
  bytes.resize(start + codec::Measure(value));
  codec::Writer writer{bytes.data() + start};
  codec::PutFields(writer, value);
}

template <codec::Nested T>
std::string Encode(const T& value) {
  std::string bytes;
  EncodeTo(bytes, value);
  return bytes;
}

// DATA_LOSS if `bytes` are malformed, nest too deeply or would swell too far. Fields that T does not know are skipped,
// and absent ones keep their defaults.
template <codec::Nested T>
absl::StatusOr<T> Decode(std::string_view bytes) {
  absl::StatusOr<T> value(absl::in_place);
  codec::Budget budget{.room = codec::kFreeRoom + bytes.size() * codec::kMaxSwelling};
  try {
    codec::GetFields(protozero::pbf_reader(bytes.data(), bytes.size()), *value, budget);
  } catch (const protozero::exception& error) {
    value = absl::DataLossError(error.what());
  }
  return value;
}

// Fixed-width little-endian words, for frames and footers.
static_assert(std::endian::native == std::endian::little);

template <typename Word>
void StoreFixed(char* at, Word word) {
  std::memcpy(at, &word, sizeof word);
}

template <typename Word>
Word LoadFixed(std::string_view bytes, size_t at = 0) {
  TT_CHECK(at + sizeof(Word) <= bytes.size());
  Word word;
  std::memcpy(&word, &bytes[at], sizeof word);
  return word;
}

template <typename Word>
void AppendFixed(std::string& bytes, Word word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

}  // namespace tabletop
