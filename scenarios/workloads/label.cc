#include "scenarios/workloads/label.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "engine/runtime/random.h"
#include "scenarios/history/operation.h"

namespace tabletop::workloads {

std::string Fill(std::string_view label, ByteCount size) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  std::string value(std::max<size_t>(size, label.size()), ':');
  label.copy(value.data(), label.size());
  Random random(0, label);
  for (size_t at = label.size() + 1; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    const uint64_t letters = (random.Next() & 15 * kEachByte) + 'a' * kEachByte;
    std::memcpy(&value[at], &letters, sizeof letters);
  }
  return value;
}

absl::StatusOr<std::string> LabelOf(std::string_view value, ByteCount size) {
  const std::string_view label = value.substr(0, value.find(':'));
  if (Fill(label, size) == value) return std::string(label);
  return absl::DataLossError(
      fmt::format("nobody wrote the {} bytes {}", value.size(), history::Summarize(std::string(value))));
}

}  // namespace tabletop::workloads
