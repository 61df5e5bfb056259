#include "scenarios/search/seeds.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

namespace tabletop::search {
namespace {

bool ReadWhole(std::string_view text, uint64_t& number) { return absl::SimpleAtoi(std::string(text), &number); }

bool ReadPair(std::string_view text, std::string_view separator, uint64_t& left, uint64_t& right) {
  const size_t middle = text.find(separator);
  return middle != std::string_view::npos && ReadWhole(text.substr(0, middle), left) &&
         ReadWhole(text.substr(middle + separator.size()), right);
}

// In 128 bits, since the last seed may be the largest in 64.
__uint128_t LowestSeed(const Seeds& seeds) {
  const __uint128_t lowest = __uint128_t{seeds.first} - seeds.first % seeds.shards + seeds.remainder;
  return lowest < seeds.first ? lowest + seeds.shards : lowest;
}

}  // namespace

absl::StatusOr<Seeds> Seeds::Parse(std::string_view text) {
  Seeds seeds;
  if (ReadWhole(text, seeds.first)) return Seeds{seeds.first, seeds.first};
  if (!ReadPair(text, "..", seeds.first, seeds.last)) {
    return absl::InvalidArgumentError(fmt::format("{:?} is not a range of seeds; write it like 1..500", text));
  }
  if (seeds.first > seeds.last) {
    return absl::InvalidArgumentError(fmt::format("{:?} runs backwards; write {}..{}", text, seeds.last, seeds.first));
  }
  return seeds;
}

absl::Status Seeds::Shard(std::string_view text) {
  uint64_t index = 0;
  uint64_t count = 0;
  if (!ReadPair(text, "/", index, count) || count == 0 || index > count) {
    return absl::InvalidArgumentError(fmt::format("{:?} is not a shard; write I/N with I at most N, like 2/8", text));
  }
  shards = count;
  remainder = index % count;
  return absl::OkStatus();
}

std::optional<uint64_t> Seeds::At(uint64_t index) const {
  if (index >= size()) return std::nullopt;
  return LowestSeed(*this) + index * shards;
}

uint64_t Seeds::size() const {
  const __uint128_t lowest = LowestSeed(*this);
  return lowest > last ? 0 : std::min<__uint128_t>((last - lowest) / shards + 1, UINT64_MAX);
}

}  // namespace tabletop::search
