// The bytes and names of a replica's files. docs/paxos.md describes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/paxos/image.h"
#include "engine/runtime/status.h"

namespace tabletop::paxos {

// Whose files these are.
struct Owner {
  uint64_t cluster = 0;
  std::string group;
  TT_FIELDS(cluster, group);

  bool operator==(const Owner&) const = default;
};

// A log's first record. Each of the others is an Update.
struct LogHeader {
  static constexpr uint32_t kVersion = 2;

  uint32_t version = kVersion;
  Owner owner;
  MemberId id;
  std::optional<uint64_t> snapshot_checksum;  // Of the snapshot file that the log follows, if there is one.
  TT_FIELDS(version, owner, id, snapshot_checksum);
};

// A log's name says how long it is, so losing its tail cannot pass for a write that a crash cut short.
struct LogName {
  // Nothing if `name` is not that of one of the group's logs.
  static std::optional<LogName> Parse(std::string_view group, std::string_view name);
  std::string Format(std::string_view group) const;

  // Frames `payload` as the record that goes at `end`, and moves `end` past it.
  std::string Extend(std::string_view payload);

  uint64_t generation = 0;
  ByteCount end = 0;
};

// A snapshot is named by its bytes, so one generation after another can share it.
std::string SnapshotName(std::string_view group, uint64_t checksum);

// The payloads of a log's records, up to its end or to the first that is damaged.
struct LogContents {
  std::vector<std::string_view> payloads;
  absl::Status damage;
};
LogContents SplitLog(LogName name, std::string_view bytes);

}  // namespace tabletop::paxos
