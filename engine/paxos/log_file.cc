#include "engine/paxos/log_file.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "engine/runtime/codec.h"
#include "engine/runtime/disk.h"
#include "engine/runtime/hash.h"

namespace tabletop::paxos {
namespace {

// A record is its payload's checksum, the payload's length, the payload, and zeros up to the end of a sector.
constexpr size_t kLengthAt = 8;
constexpr size_t kPayloadAt = 16;

ByteCount RecordSize(ByteCount payload) { return (kPayloadAt + payload + kSectorSize - 1) / kSectorSize * kSectorSize; }

// The seed exposes a record that was written to the wrong place.
uint64_t RecordChecksum(std::string_view payload, uint64_t generation, ByteCount offset) {
  return Checksum(payload, Mix(generation, offset));
}

}  // namespace

std::optional<LogName> LogName::Parse(std::string_view group, std::string_view name) {
  const std::string prefix = fmt::format("{}.log-", group);
  if (!name.starts_with(prefix)) return std::nullopt;
  const std::vector<std::string> numbers = absl::StrSplit(std::string(name.substr(prefix.size())), '-');
  LogName parsed;
  const bool valid = numbers.size() == 2 && absl::SimpleAtoi(numbers[0], &parsed.generation) &&
                     absl::SimpleAtoi(numbers[1], &parsed.end) && parsed.Format(group) == name;
  return valid ? std::optional(parsed) : std::nullopt;
}

std::string LogName::Format(std::string_view group) const {
  return fmt::format("{}.log-{}-{}", group, generation, end);
}

std::string LogName::Extend(std::string_view payload) {
  std::string record(RecordSize(payload.size()), '\0');
  StoreFixed(record.data(), RecordChecksum(payload, generation, end));
  StoreFixed<uint64_t>(&record[kLengthAt], payload.size());
  payload.copy(&record[kPayloadAt], payload.size());
  end += record.size();
  return record;
}

std::string SnapshotName(std::string_view group, uint64_t checksum) {
  return fmt::format("{}.snapshot-{:016x}", group, checksum);
}

LogContents SplitLog(LogName name, std::string_view bytes) {
  LogContents contents;
  ByteCount offset = 0;
  while (offset < name.end && offset + kPayloadAt <= bytes.size()) {
    const std::string_view payload = bytes.substr(offset + kPayloadAt, LoadFixed<uint64_t>(bytes, offset + kLengthAt));
    if (LoadFixed<uint64_t>(bytes, offset) != RecordChecksum(payload, name.generation, offset)) break;
    contents.payloads.push_back(payload);
    offset += RecordSize(payload.size());
  }
  if (offset != name.end) {
    contents.damage = absl::DataLossError(fmt::format("its log is damaged at byte {} of {}", offset, name.end));
  }
  return contents;
}

}  // namespace tabletop::paxos
