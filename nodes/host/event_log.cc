#include "nodes/host/event_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace tabletop::host {

absl::StatusOr<std::unique_ptr<EventLog>> EventLog::Open(const std::string& node, const std::string& file) {
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  try {
    if (!file.empty()) sink = std::make_shared<spdlog::sinks::basic_file_sink_st>(file);
  } catch (const spdlog::spdlog_ex& error) {
    return absl::FailedPreconditionError(fmt::format("cannot open the log: {}", error.what()));
  }
  auto logger = std::make_shared<spdlog::logger>(node, std::move(sink));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%fZ %n %v", spdlog::pattern_time_type::utc);
  logger->flush_on(spdlog::level::info);  // The lines just before a crash matter most.
  return std::make_unique<EventLog>(std::move(logger));
}

void EventLog::Write(WallTime time, const Event& event) {
  logger_->log(time, {}, spdlog::level::info, fmt::format("{} {}", event.name(), event.Describe()));
}

}  // namespace tabletop::host
