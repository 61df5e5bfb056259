#include "nodes/client/paths.h"

#include <fmt/core.h>

#include <cinttypes>
#include <cstdio>

namespace tabletop::client {

std::string ServerLock(ServerId server) { return fmt::format("{}/{}", kServerLocks, server.value); }

std::string LogDirectory(LogId log) {
  constexpr std::array kNames = {"root", "metadata", "user"};
  return fmt::format("{}{}/{}/", kLogFiles, log.server.value, kNames[static_cast<size_t>(log.level)]);
}

std::string SegmentName::Path() const { return fmt::format("{}{:012}", LogDirectory(log), segment); }

std::optional<SegmentName> SegmentName::Parse(std::string_view path) {
  SegmentName name;
  std::sscanf(std::string(path).c_str(), "/logs/%" SCNu64 "/%*[a-z]/%" SCNu64, &name.log.server.value, &name.segment);
  for (const Level level : kLevels) {
    name.log.level = level;
    if (name.Path() == path) return name;
  }
  return std::nullopt;
}

std::string SstableName::Path() const {
  return fmt::format("{}{:016x}/{}-{}", kSstableFiles, tablet.value, epoch.value, number);
}

std::optional<SstableName> SstableName::Parse(std::string_view path) {
  SstableName name;
  std::sscanf(std::string(path).c_str(), "/sstables/%" SCNx64 "/%" SCNu64 "-%" SCNu64, &name.tablet.value,
              &name.epoch.value, &name.number);
  if (name.Path() != path) return std::nullopt;
  return name;
}

}  // namespace tabletop::client
