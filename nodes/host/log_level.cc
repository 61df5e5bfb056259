#include "nodes/host/log_level.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"

namespace tabletop::host {
namespace {

constexpr LogLevel kLevels[] = {LogLevel::kDebug, LogLevel::kInfo, LogLevel::kWarning, LogLevel::kError};
constexpr std::string_view kLevelNames[] = {"debug", "info", "warning", "error"};

// These come with each operation, heartbeat or file.
constexpr std::string_view kRoutine[] = {
    "catalog.descriptor-stored", "files.append-synced",
    "files.chunk-opened",        "files.chunk-sealed",
    "files.file-copied",         "files.file-created",
    "files.file-deleted",        "files.file-purged",
    "files.file-removed",        "files.file-renamed",
    "files.file-sealed",         "files.lease-taken",
    "files.repair-started",      "lock.lease-held",
    "lock.lock-freed",           "lock.lock-granted",
    "lock.lock-released",        "master.entry-stored",
    "paxos.slot-acknowledged",   "paxos.slot-applied",
    "paxos.voter-stored",        "probe",
    "tablet.compaction-started", "tablet.flush-started",
    "tablet.horizon-advanced",   "tablet.load-reported",
    "host.gauge-read",           "replication.lag",
};

// Something went wrong, and the cluster is expected to mend it or do without.
constexpr std::string_view kWarnings[] = {
    "files.chunkserver-dead",   "files.chunkserver-forgotten", "gateway.call-evicted", "gateway.connections-cut",
    "gateway.requests-refused", "host.certificates-unusable",  "host.message-dropped", "host.peer-cut-off",
    "host.peer-refused",        "host.peer-unreachable",       "lock.jeopardy-began",  "lock.session-abandoned",
    "master.server-lost",       "paxos.leader-stepped-down",   "paxos.voter-retired",  "supervisor.member-ended",
    "replication.gave-up",      "replication.stalled",
};

// Somebody should look.
constexpr std::string_view kErrors[] = {
    "files.replica-corrupt", "host.accept-failed",       "host.disk-failed",
    "host.exited",           "paxos.identity-abandoned", "tablet.load-failed",
};

}  // namespace

absl::StatusOr<LogLevel> ParseLogLevel(std::string_view text) {
  const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace({text.data(), text.size()}));
  for (const LogLevel level : kLevels) {
    if (NameOf(level) == name) return level;
  }
  return absl::InvalidArgumentError(
      fmt::format("{} is not a log level; use debug, info, warning or error", Quote(text)));
}

std::string_view NameOf(LogLevel level) { return kLevelNames[static_cast<size_t>(level)]; }

LogLevel LevelOf(std::string_view event) {
  for (const LogLevel level : kLevels) {
    if (std::ranges::count(EventsAt(level), event) > 0) return level;
  }
  return LogLevel::kInfo;
}

std::span<const std::string_view> EventsAt(LogLevel level) {
  if (level == LogLevel::kDebug) return kRoutine;
  if (level == LogLevel::kWarning) return kWarnings;
  if (level == LogLevel::kError) return kErrors;
  return {};
}

}  // namespace tabletop::host
