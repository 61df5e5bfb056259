#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>

#include "engine/runtime/event.h"
#include "nodes/host/log_level.h"

namespace spdlog {
class logger;
}

namespace tabletop::host {

// A process's events, one a line: the time in UTC, the level, the node, the event's name, and its fields as JSON.
class EventLog {
 public:
  static constexpr ByteCount kFileSize = 8 * kMiB;
  static constexpr size_t kOldFiles = 3;
  static constexpr size_t kMaxFieldsSize = 4 * kKiB;
  // Above kDebug, no kind of event gets more lines than this in a window. Its next line counts those left out.
  static constexpr int kLinesPerWindow = 50;
  static constexpr Duration kWindow = 10s;

  // Appends to `file` and rotates it, or writes to standard error if that is empty.
  static absl::StatusOr<std::unique_ptr<EventLog>> Open(const std::string& node, const std::string& file,
                                                        LogLevel level);

  EventLog(std::shared_ptr<spdlog::logger> logger, LogLevel level) : logger_(std::move(logger)), level_(level) {}

  void Write(Time now, const Event& event);

 private:
  struct Kind {
    LogLevel level = LogLevel::kInfo;
    Time window_end;
    int written = 0;
    uint64_t left_out = 0;

    bool MayWrite(Time now);
  };

  std::shared_ptr<spdlog::logger> logger_;
  LogLevel level_;
  absl::flat_hash_map<uint64_t, Kind> kinds_;
};

}  // namespace tabletop::host
