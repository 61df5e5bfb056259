#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/runtime/event.h"

namespace spdlog {
class logger;
}

namespace tabletop::host {

struct Exited {
  static constexpr std::string_view kName = "host.exited";
  std::string reason;
  TT_FIELDS(reason);
};

// A process's events, one a line: the time in UTC, the node, the event's name, and its fields as JSON.
class EventLog {
 public:
  // Appends to `file`, or writes to standard error if that is empty.
  static absl::StatusOr<std::unique_ptr<EventLog>> Open(const std::string& node, const std::string& file);

  explicit EventLog(std::shared_ptr<spdlog::logger> logger) : logger_(std::move(logger)) {}

  void Write(WallTime time, const Event& event);

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace tabletop::host
