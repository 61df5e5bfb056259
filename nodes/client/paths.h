// Where the table service keeps things, in the lock cell and in the file service.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nodes/client/descriptor.h"

namespace tabletop::client {

// In the lock cell.
inline constexpr const char* kMasterLock = "/master";    // Holds the master's Server.
inline constexpr const char* kServerLocks = "/servers";  // Each holds a tablet server's Server.
inline constexpr const char* kRootFile = "/root";        // The root tablet's Descriptor.

std::string ServerLock(ServerId server);

// In the file service. Recovery sorts logs in memory, and adds no files of its own.
inline constexpr const char* kLogFiles = "/logs/";
inline constexpr const char* kSstableFiles = "/sstables/";

std::string LogDirectory(LogId log);

struct SegmentName {
  LogId log;
  uint64_t segment = 0;

  std::string Path() const;  // A log's paths sort in the order of its segments.
  static std::optional<SegmentName> Parse(std::string_view path);
};

// Says who wrote the file, so that the collector can tell when nobody could still register it.
struct SstableName {
  TabletId tablet;
  Epoch epoch;
  uint64_t number = 0;

  std::string Path() const;
  static std::optional<SstableName> Parse(std::string_view path);
};

}  // namespace tabletop::client
